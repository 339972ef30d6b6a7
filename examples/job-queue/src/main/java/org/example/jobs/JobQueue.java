package org.example.jobs;

import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.Query;
import io.hedgerow.typed.Since;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.example.jobs.Job.Status;
import org.jspecify.annotations.Nullable;

/** The replicated state, with all that can happen to it. A job has at most one timer, which its next one replaces. */
final class JobQueue {
    private static final Duration LEASE = Duration.ofSeconds(5);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(500);
    private static final Duration MAX_DELAY = Duration.ofDays(365);
    private static final Duration KEEP_ENDED = Duration.ofHours(1);
    private static final int MAX_ATTEMPTS = 8;

    private final Map<Long, Job> jobs = new TreeMap<>();
    private final Set<Long> ready = new LinkedHashSet<>();
    private long lastId;

    /** Wakes the workers. */
    record WorkIsReady() implements Event<JobQueue> {}

    /** Published once for each job that is done. */
    record Finished(long id) implements Event<JobQueue> {}

    record Add(String task, Duration delay) implements Command<JobQueue, Long> {
        Add {
            if (task.isBlank() || delay.isNegative() || delay.compareTo(MAX_DELAY) > 0) {
                throw new IllegalArgumentException("a job needs a task, and a delay of at most a year");
            }
        }

        @Override
        public Long apply(JobQueue queue, Context<JobQueue> context) {
            queue.postpone(new Job(++queue.lastId, task, Status.WAITING, 0), delay, context);
            return queue.lastId;
        }
    }

    /** Leases the job that has been ready for longest. */
    record Claim() implements Command<JobQueue, Optional<Job>> {
        @Override
        public Optional<Job> apply(JobQueue queue, Context<JobQueue> context) {
            if (queue.ready.isEmpty()) return Optional.empty();
            Job job = queue.move(queue.job(queue.ready.iterator().next()), Status.RUNNING);
            context.schedule(timerOf(job), LEASE, new ExpireLease(job.id()));
            return Optional.of(job);
        }
    }

    /** Counts only if that attempt still has the lease, so no job is finished twice. */
    record Finish(long id, int attempt) implements Command<JobQueue, Boolean> {
        @Override
        public Boolean apply(JobQueue queue, Context<JobQueue> context) {
            Job job = queue.jobs.get(id);
            if (job == null || job.status() != Status.RUNNING || job.attempt() != attempt) return false;
            queue.end(job, Status.DONE, context);
            context.publish(new Finished(id));
            return true;
        }
    }

    @Since(2)
    record Cancel(long id) implements Command<JobQueue, Boolean> {
        @Override
        public Boolean apply(JobQueue queue, Context<JobQueue> context) {
            Job job = queue.jobs.get(id);
            if (job == null || (job.status() != Status.WAITING && job.status() != Status.READY)) return false;
            queue.end(job, Status.CANCELLED, context);
            return true;
        }
    }

    record MakeReady(long id) implements Command<JobQueue, @Nullable Void> {
        @Override
        public @Nullable Void apply(JobQueue queue, Context<JobQueue> context) {
            queue.move(queue.job(id), Status.READY);
            return new Announce().apply(queue, context);
        }
    }

    /** It repeats while any job is ready, in case no worker was up or got through. */
    record Announce() implements Command<JobQueue, @Nullable Void> {
        @Override
        public @Nullable Void apply(JobQueue queue, Context<JobQueue> context) {
            if (queue.ready.isEmpty()) return null;
            context.publish(new WorkIsReady());
            context.schedule("announce", LEASE, this);
            return null;
        }
    }

    record ExpireLease(long id) implements Command<JobQueue, @Nullable Void> {
        @Override
        public @Nullable Void apply(JobQueue queue, Context<JobQueue> context) {
            Job job = queue.job(id);
            if (job.attempt() == MAX_ATTEMPTS) queue.end(job, Status.FAILED, context);
            else queue.postpone(job, FIRST_BACKOFF.multipliedBy(1L << (job.attempt() - 1)), context);
            return null;
        }
    }

    record Forget(long id) implements Command<JobQueue, @Nullable Void> {
        @Override
        public @Nullable Void apply(JobQueue queue, Context<JobQueue> context) {
            queue.jobs.remove(id);
            return null;
        }
    }

    record Find(long id) implements Query<JobQueue, Optional<Job>> {
        @Override
        public Optional<Job> ask(JobQueue queue) {
            return Optional.ofNullable(queue.jobs.get(id));
        }
    }

    record All() implements Query<JobQueue, Collection<Job>> {
        @Override
        public Collection<Job> ask(JobQueue queue) {
            return queue.jobs.values();
        }
    }

    private void postpone(Job job, Duration delay, Context<JobQueue> context) {
        context.schedule(timerOf(move(job, Status.WAITING)), delay, new MakeReady(job.id()));
    }

    private void end(Job job, Status outcome, Context<JobQueue> context) {
        context.schedule(timerOf(move(job, outcome)), KEEP_ENDED, new Forget(job.id()));
    }

    private Job move(Job job, Status status) {
        Job moved = job.with(status);
        jobs.put(job.id(), moved);
        if (status == Status.READY) ready.add(job.id());
        else ready.remove(job.id());
        return moved;
    }

    private Job job(long id) {
        return Objects.requireNonNull(jobs.get(id));
    }

    private static String timerOf(Job job) {
        return "job-" + job.id();
    }
}
