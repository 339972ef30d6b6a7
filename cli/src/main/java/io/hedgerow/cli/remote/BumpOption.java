package io.hedgerow.cli.remote;

import java.util.OptionalLong;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How far a restore moves the revision. */
final class BumpOption {
    private static final long LARGEST = 100_000_000_000_000_000L;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    private OptionalLong count = OptionalLong.empty();

    @Option(
            names = "--bump-revision",
            paramLabel = "COUNT",
            description = "Adds exactly this to the revision; 0 keeps it. By default it moves beyond every revision"
                    + " that clients can have seen, so that they read afresh.")
    void set(long given) {
        if (given < 0 || given > LARGEST)
            throw new ParameterException(spec.commandLine(), "--bump-revision must be from 0 to " + LARGEST);
        count = OptionalLong.of(given);
    }

    /** Empty if the time is to say. */
    OptionalLong count() {
        return count;
    }
}
