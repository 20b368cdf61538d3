import { ReactiveState, type AgentEvent } from '@longhaul/core';

export interface Sample {
  step: number;
  tokens: number;
  /** True if the context was compacted just before. */
  compacted: boolean;
}

const MAX_BUCKETS = 1024;

/** The context's size over the steps. A long session is thinned, keeping peaks and compactions. */
export class SizeHistory {
  #buckets: Sample[] = [];
  #stepsPerBucket = 1;
  #stepsInLast = 0;
  #compacted = false;
  readonly #latest: ReactiveState<Sample | undefined>;

  constructor(latest = new ReactiveState<Sample | undefined>('latestSize', undefined)) {
    this.#latest = latest;
    latest.set(undefined);
  }

  get lastStep(): number {
    return this.#latest.get()?.step ?? 0;
  }

  apply(event: AgentEvent): void {
    if (event.type === 'context.compacted') this.#compacted = true;
    if (event.type !== 'context.pressure') return;
    const { step, tokens } = event;
    // A step may be measured again. The newer reading counts, unless a compaction came between.
    const latest = this.#latest.get();
    const replaced = latest?.step === step && !this.#compacted ? latest : undefined;
    if (latest && !replaced) this.#keep(latest);
    this.#latest.set({ step, tokens, compacted: replaced?.compacted ?? this.#compacted });
    this.#compacted = false;
  }

  /** At most `count` samples, oldest first. */
  samples(count: number): Sample[] {
    const latest = this.#latest.get();
    return thin(latest ? [...this.#buckets, latest] : [], count);
  }

  #keep(sample: Sample): void {
    const open = this.#stepsInLast > 0 ? this.#buckets.pop() : undefined;
    this.#buckets.push(open ? merge(open, sample) : sample);
    this.#stepsInLast = (this.#stepsInLast + 1) % this.#stepsPerBucket;
    if (this.#stepsInLast > 0 || this.#buckets.length < MAX_BUCKETS) return;
    this.#buckets = thin(this.#buckets, MAX_BUCKETS / 2);
    this.#stepsPerBucket *= 2;
  }
}

function merge(a: Sample, b: Sample): Sample {
  return {
    step: a.step,
    tokens: Math.max(a.tokens, b.tokens),
    compacted: a.compacted || b.compacted,
  };
}

function thin(samples: Sample[], count: number): Sample[] {
  if (samples.length <= count) return samples;
  const edge = (index: number) => Math.floor((index * samples.length) / count);
  return Array.from({ length: count }, (_, index) =>
    samples.slice(edge(index), edge(index + 1)).reduce(merge),
  );
}
