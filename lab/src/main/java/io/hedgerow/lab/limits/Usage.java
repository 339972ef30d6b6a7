package io.hedgerow.lab.limits;

/**
 * What a member holds just after a full collection.
 *
 * @param bufferBytes direct buffers, outside the heap
 */
record Usage(long heapBytes, long bufferBytes, long threads) {
    static Usage of(long[] answer) {
        return new Usage(answer[0], answer[1], answer[2]);
    }

    /** In mebibytes, to a tenth. */
    static double mib(long bytes) {
        return Math.round(bytes * 10.0 / (1 << 20)) / 10.0;
    }

    /** In seconds, to a hundredth. */
    static double secondsSince(long nanoTime) {
        return Math.round((System.nanoTime() - nanoTime) / 1e7) / 100.0;
    }
}
