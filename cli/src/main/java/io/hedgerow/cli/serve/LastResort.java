package io.hedgerow.cli.serve;

import io.hedgerow.server.ServedMember;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/** Sees to it that a process whose member has failed ends, even if it is too short of memory to stop in good order. */
final class LastResort {
    private static final int PATIENCE_SECONDS = 15;
    private static final byte[] LAST_LINE =
            "hedgerow serve: the member has failed, and could not stop in good order; it may be out of memory\n"
                    .getBytes(StandardCharsets.UTF_8);

    private LastResort() {}

    static void watch(ServedMember server) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            if (failure instanceof Error) server.fail(failure);
            LoggerFactory.getLogger(LastResort.class).error("The thread {} has failed", thread.getName(), failure);
        });
        CountDownLatch failed = new CountDownLatch(1);
        server.stopped().whenComplete((closed, failure) -> {
            if (failure != null) failed.countDown();
        });
        // Started now, since there may be no memory for a thread later.
        Thread watcher = new Thread(() -> haltAfter(failed), "hedgerow-last-resort");
        watcher.setDaemon(true);
        watcher.start();
    }

    private static void haltAfter(CountDownLatch failed) {
        try {
            failed.await();
            TimeUnit.SECONDS.sleep(PATIENCE_SECONDS);
        } catch (InterruptedException unwanted) {
            return;
        }
        try {
            System.err.write(LAST_LINE, 0, LAST_LINE.length);
        } finally {
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        }
    }
}
