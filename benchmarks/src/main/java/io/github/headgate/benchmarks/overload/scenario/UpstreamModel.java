package io.github.headgate.benchmarks.overload.scenario;

/**
 * How the upstream behaves. Times are seconds, and 0 turns a feature off; benchmarks/README.md explains each setting.
 *
 * @param queue places in its queue; a call that finds them taken fails in 1 ms
 * @param workSetAtStart whether a call's mean work is that of the time when it starts, and not when it arrives
 */
public record UpstreamModel(
        Schedule workers,
        int threads,
        int queue,
        double thrash,
        double batching,
        double pauseEvery,
        double pause,
        double downFrom,
        double downTo,
        boolean workSetAtStart) {

    /** The share of full speed at which each of the running calls proceeds. */
    public double speed(int running, double workerCount) {
        double speed = batching > 0 ? 1 / (1 + running / batching) : 1;
        if (running <= workerCount) {
            return speed;
        }
        // Without threads, calls that outlast a loss of workers keep their own.
        double share = threads > 0 ? workerCount / running : 1;
        return thrash > 0 ? speed * share / (1 + thrash * (running - workerCount) / workerCount) : speed * share;
    }
}
