package io.hedgerow.sim.internal.kit.jvm;

import io.hedgerow.sim.internal.kit.Finding;
import io.hedgerow.sim.internal.kit.Replays;
import io.hedgerow.sim.internal.kit.Subject;
import io.hedgerow.sim.internal.kit.Trace;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;

/** The program that another JVM runs. It and its parent share a directory, with the files that are named here. */
public final class ReplayMain {
    static final String JOB = "job";
    static final String CLASSES = "classes";
    static final String ANSWER = "answer";
    static final String WRONG_SALT = "wrong-salt";

    private ReplayMain() {}

    /** The arguments are the directory, a {@link Variant}, and the parent's {@link Salt#signature}. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path directory = Path.of(arguments[0]);
        Variant variant = Variant.valueOf(arguments[1]);
        if (!Salt.opposes(Integer.parseInt(arguments[2]), variant.opposedBits)) {
            Files.createFile(directory.resolve(WRONG_SALT));
            return;
        }
        // The JVM ends with this thread, so a machine that hangs cannot outlive the parent.
        CountDownLatch over = new CountDownLatch(1);
        inBackground(() -> System.in.transferTo(OutputStream.nullOutputStream()), over);
        inBackground(() -> replay(directory, variant), over);
        over.await();
    }

    private interface Task {
        void run() throws IOException, ReflectiveOperationException;
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // the parent reads it
    private static void inBackground(Task task, CountDownLatch over) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException | ReflectiveOperationException | RuntimeException | Error e) {
                e.printStackTrace();
            } finally {
                over.countDown();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @SuppressWarnings("unchecked") // the recipes were made from these types
    private static void replay(Path directory, Variant variant) throws IOException, ReflectiveOperationException {
        Job job = Job.read(directory.resolve(JOB));
        job.properties().forEach(System.getProperties()::putIfAbsent);
        if (variant != Variant.MIRRORED) {
            EnumHashes.arrange(Files.readAllLines(directory.resolve(CLASSES)), variant == Variant.ENUMS_DESCENDING);
        }
        Recipe view = job.view();
        Subject subject = new Subject(
                (Supplier<?>) job.factory().make(), view == null ? null : (Function<?, String>) view.make());
        Optional<Finding> finding = Optional.empty();
        for (Trace trace : job.traces()) finding = finding.or(new Replays(subject, trace)::repeatElsewhere);
        Job.writeAnswer(directory.resolve(ANSWER), finding);
    }
}
