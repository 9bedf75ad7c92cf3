"""One module per corpus, each giving data dirs for background, dev and eval."""
