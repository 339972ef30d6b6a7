package io.hedgerow.cli.measure;

import io.hedgerow.lab.experiments.Lab;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "lab",
        description = "Runs an experiment on every protocol, and writes its data and an HTML report.",
        synopsisSubcommandLabel = "EXPERIMENT",
        commandListHeading = "Experiments:%n",
        subcommands = {
            LabCommand.Throughput.class,
            LabCommand.Scale.class,
            LabCommand.Attack.class,
            LabCommand.Hedging.class,
            LabCommand.Recovery.class,
            LabCommand.Tuning.class,
            LabCommand.Conflicts.class,
            LabCommand.Locality.class,
            ModelCommand.class,
            FailoverCommand.class,
            LimitsCommand.class
        })
public final class LabCommand {
    @Command(showDefaultValues = true, sortOptions = false)
    abstract static class Experiment implements Callable<Integer> {
        private final Lab experiment;

        @Mixin
        private LabFlags flags = new LabFlags();

        Experiment(Lab experiment) {
            this.experiment = experiment;
        }

        @Override
        public Integer call() throws IOException, InterruptedException {
            flags.run(experiment);
            return 0;
        }
    }

    @Command(name = "throughput", description = "Latency against load, on a LAN and across regions.")
    static final class Throughput extends Experiment {
        Throughput() {
            super(Lab.THROUGHPUT);
        }
    }

    @Command(name = "scale", description = "Capacity with 3 to 13 replicas on a LAN.")
    static final class Scale extends Experiment {
        Scale() {
            super(Lab.SCALE);
        }
    }

    @Command(name = "attack", description = "Service while a random minority, or the leader, is delayed.")
    static final class Attack extends Experiment {
        Attack() {
            super(Lab.ATTACK);
        }
    }

    @Command(name = "hedging", description = "Throughput and cost as the hedging delay or timeout is swept.")
    static final class Hedging extends Experiment {
        Hedging() {
            super(Lab.HEDGING);
        }
    }

    @Command(name = "recovery", description = "The pause after the leader dies, over the same sweep.")
    static final class Recovery extends Experiment {
        Recovery() {
            super(Lab.RECOVERY);
        }
    }

    @Command(name = "tuning", description = "Finding the fastest leader among unequal machines.")
    static final class Tuning extends Experiment {
        Tuning() {
            super(Lab.TUNING);
        }
    }

    @Command(name = "conflicts", description = "EPaxos's latency across regions as more commands conflict.")
    static final class Conflicts extends Experiment {
        Conflicts() {
            super(Lab.CONFLICTS);
        }
    }

    @Command(name = "locality", description = "What a home zone or a commit quorum saves a write across regions.")
    static final class Locality extends Experiment {
        Locality() {
            super(Lab.LOCALITY);
        }
    }
}
