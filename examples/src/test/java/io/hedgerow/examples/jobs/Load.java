package io.hedgerow.examples.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A caller that adds jobs steadily, and sends each to one member after another until two have answered. */
final class Load implements AutoCloseable {
    private static final long PAUSE_MILLIS = 100;

    private final List<Service> services;
    private final Map<Long, String> tasks = new ConcurrentHashMap<>();
    private final FutureTask<Void> run = new FutureTask<>(this::addJobs);
    private volatile boolean stopping;
    private int turn;

    Load(List<Service> services) {
        this.services = services;
        new Thread(run, "load").start();
    }

    /** Waits until it has added some more, to show that the queue serves. */
    void awaitProgress() throws ExecutionException, InterruptedException {
        int goal = tasks.size() + 10;
        await().atMost(Service.PATIENCE).until(() -> tasks.size() >= goal || run.isDone());
        if (run.isDone()) run.get();
    }

    /** Sees the last job through, and gives the task of each by its id. */
    Map<Long, String> finish() throws ExecutionException, InterruptedException, TimeoutException {
        stopping = true;
        run.get(Service.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        return tasks;
    }

    @Override
    public void close() {
        run.cancel(true);
    }

    private Void addJobs() throws InterruptedException {
        for (int number = 0; !stopping; number++) {
            String task = (number % 10 == 0 ? "flaky-" : "plain-") + number;
            String delay = number % 3 == 0 ? "PT2S" : "PT0S";
            long id = add(task, delay);
            assertThat(add(task, delay)).as("the id for a repeated key").isEqualTo(id);
            assertThat(tasks.put(id, task)).as("an earlier job of the same id").isNull();
            Thread.sleep(PAUSE_MILLIS);
        }
        return null;
    }

    private long add(String task, String delay) throws InterruptedException {
        while (true) {
            Service.Reply reply = services.get(turn++ % services.size()).add(task, task, delay);
            if (reply.status() == 200) return Long.parseLong(reply.body());
            assertThat(reply.status()).as(reply.body()).isIn(0, 503);
            Thread.sleep(PAUSE_MILLIS / 10);
        }
    }
}
