package org.example.jobs;

/**
 * A job as it stands.
 *
 * @param attempt how many times a worker has claimed it
 */
record Job(long id, String task, Status status, int attempt) {
    enum Status {
        WAITING,
        READY,
        RUNNING,
        DONE,
        FAILED,
        CANCELLED
    }

    Job with(Status next) {
        return new Job(id, task, next, next == Status.RUNNING ? attempt + 1 : attempt);
    }
}
