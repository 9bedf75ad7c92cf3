"""Audio from a wav.scp entry: a file in any format that soundfile reads, SPHERE, or a pipe."""

import io
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.errors import InputError

MAX_SECONDS = 4 * 3600
_READ_FRAMES = 1 << 20
# Programs that write WAV to a pipe put a huge number where the length belongs.
_DUMMY_BYTES = 0x7FFF0000


@dataclass(frozen=True)
class Source:
    """A wav.scp entry, and its channel (from 0) if reco2file_and_channel gives one."""

    entry: str
    channel: int | None = None

    @property
    def is_pipe(self) -> bool:
        return self.entry.endswith("|")


def _run_pipe(command: str) -> io.BytesIO:
    shell = ["bash", "-o", "pipefail", "-c", command.removesuffix("|")]
    done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        stderr = done.stderr.decode(errors="replace").strip()[-500:]
        raise InputError(f"'{command}' failed with status {done.returncode}: {stderr}")
    return io.BytesIO(done.stdout)


def _shorten_header(source: Source) -> bytes | None:
    """The header of a shorten-compressed SPHERE file, which libsndfile cannot read."""
    if source.is_pipe:
        return None
    with open(source.entry, "rb") as file:
        header = file.read(1024)
    return header if header.startswith(b"NIST_1A") and b"embedded-shorten" in header else None


def _unshorten(path: str) -> io.BytesIO:
    import desphere

    wav = io.BytesIO()
    try:
        desphere.transcode(*desphere.read_sphere(path), wav)
    except desphere.DesphereError as error:
        raise InputError(f"{path} is cut off or damaged: {error}.") from None
    wav.seek(0)
    return wav


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import soundfile

    content: io.BytesIO | str = source.entry
    if source.is_pipe:
        content = _run_pipe(source.entry)
    elif _shorten_header(source):
        content = _unshorten(source.entry)
    try:
        with soundfile.SoundFile(content) as file:
            if not source.is_pipe and _is_cut_off(file, source.entry):
                raise InputError(f"{source.entry} is truncated: it ends before its audio does.")
            yield file
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".") or "decoding failed"
        raise InputError(f"{source.entry} is truncated, damaged or not audio: {reason}.") from None


def _sphere_field(header: bytes, name: bytes) -> int:
    match = re.search(name + rb" -i (\d+)", header)
    return int(match[1]) if match else 0


def _is_cut_off(file: Any, path: str) -> bool:
    """libsndfile reads what is left of such a file, and mentions the loss only in its log."""
    if file.format == "NIST":
        with open(path, "rb") as raw:
            return bool(_sphere_field(raw.read(1024), b"sample_count") > file.frames)
    if file.format == "OGG":
        return bool(re.search("lacks an end-of-stream|Junk after the last page", file.extra_info))
    sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info)
    return bool(sizes and int(sizes[2]) + 1 < int(sizes[1]) < _DUMMY_BYTES)


def read_duration(source: Source) -> float:
    """Seconds of audio, from the header where there is one to trust."""
    if header := _shorten_header(source):
        seconds = _sphere_field(header, b"sample_count") / (
            _sphere_field(header, b"sample_rate") or 1
        )
    else:
        with _opened(source) as file:
            seconds = file.frames / file.samplerate
            if file.format == "FLAC" and file.frames:
                file.seek(file.frames - 1)  # fails at once if the end is missing
    if not seconds:
        raise InputError(f"{source.entry} holds no samples.")
    if seconds > MAX_SECONDS:
        raise InputError(
            f"{source.entry} lasts {seconds / 3600:.1f} hours, and the limit for one recording is "
            f"{MAX_SECONDS // 3600}. Cut it into parts."
        )
    return float(seconds)


def read_audio(source: Source, rate: int) -> FloatArray:
    """Mono float32 samples at `rate`, on the 16-bit scale that Kaldi uses."""
    import soxr

    with _opened(source) as file:
        resampler = (
            soxr.ResampleStream(file.samplerate, rate, 1) if file.samplerate != rate else None
        )
        # libsndfile's own conversion of 16-bit samples is several times slower than numpy's.
        dtype, scale = ("int16", 1) if file.subtype == "PCM_16" else ("float32", 32768)
        products = np.zeros((file.channels, file.channels))
        parts, is_last = [], False
        while not is_last:
            block = file.read(_READ_FRAMES, dtype, always_2d=True).astype(np.float32, copy=False)
            is_last = len(block) < _READ_FRAMES
            if file.channels == 1:
                mono = block[:, 0]
            elif source.channel is not None:
                mono = np.ascontiguousarray(block[:, source.channel])
            else:
                products += block.T @ block
                mono = block.mean(axis=1)
            parts.append(resampler.resample_chunk(mono, is_last) if resampler else mono)
    _check_one_source(products, source)
    samples = parts[0] if len(parts) == 1 else np.concatenate(parts)
    if scale != 1:
        samples *= scale
        if not np.isfinite(samples).all():
            raise InputError(f"{source.entry} holds samples that are not finite.")
    return samples


def _check_one_source(products: FloatArray, source: Source) -> None:
    """Mixing the two sides of a call would put two people under one name."""
    powers = np.diag(products)
    live = np.flatnonzero(powers > 1e-3 * powers.max())
    correlations = products[np.ix_(live, live)] / np.sqrt(np.outer(powers[live], powers[live]))
    if len(live) > 1 and correlations.min() < 0.3:
        raise InputError(
            f"{source.entry} has {len(powers)} channels that carry different sound, as in a call. "
            "Name the speaker's channel in reco2file_and_channel, or save it as a mono file."
        )


def wav_bytes(samples: FloatArray, rate: int) -> bytes:
    """A 16-bit WAV file of samples on the 16-bit scale."""
    import soundfile

    wav = io.BytesIO()
    soundfile.write(
        wav, np.clip(samples.round(), -32768, 32767).astype(np.int16), rate, format="WAV"
    )
    return wav.getvalue()
