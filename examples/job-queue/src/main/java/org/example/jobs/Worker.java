package org.example.jobs;

import io.hedgerow.api.Published;
import io.hedgerow.spring.GroupListener;
import io.hedgerow.typed.TypedGroup;
import java.util.Optional;
import org.example.jobs.JobQueue.Claim;
import org.example.jobs.JobQueue.Finish;
import org.example.jobs.JobQueue.WorkIsReady;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.TaskExecutor;
import org.springframework.stereotype.Component;

/** Does jobs when it is woken. If anything fails, the process included, the lease runs out and the job is tried again. */
@Component
record Worker(TypedGroup<JobQueue> queue, TaskExecutor threads) implements GroupListener<WorkIsReady> {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    @Override
    public void onEvent(Published<WorkIsReady> published) {
        threads.execute(this::work);
    }

    private void work() {
        Optional<Job> claimed;
        while ((claimed = queue.submit(new Claim()).join()).isPresent()) {
            Job job = claimed.get();
            if (perform(job)
                    && queue.submit(new Finish(job.id(), job.attempt())).join()) {
                LOG.info("Finished job {}", job.id());
            }
        }
    }

    /** Stands in for real work. A task that begins with "flaky" fails at its first attempt. */
    private static boolean perform(Job job) {
        LOG.info("Attempt {} at job {}", job.attempt(), job.id());
        return job.attempt() > 1 || !job.task().startsWith("flaky");
    }
}
