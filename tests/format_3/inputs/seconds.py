from harness.api import metric


@metric(label="Length", unit="s", better=None)
def seconds(sample):
    samples, rate = sample.audio
    return len(samples) / rate
