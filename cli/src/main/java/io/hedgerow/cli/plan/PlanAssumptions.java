package io.hedgerow.cli.plan;

import io.hedgerow.planner.Assumptions;
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.QuePaxaPaths;
import io.hedgerow.planner.QueueModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code plan} that describe the machines and the model. */
final class PlanAssumptions {
    private static final double SERVICE_VARIATION = 0.25;
    private static final double ARRIVAL_VARIATION = 4;

    @Option(names = "--costs", paramLabel = "FILE", description = "Machine costs, as 'hedgerow calibrate' saves them.")
    private @Nullable Path costsFile;

    @Option(
            names = "--cost",
            paramLabel = "NAME=VALUE",
            split = ",",
            description =
                    "Set a cost: message_in_us, message_out_us, command_us, byte_ns, sync_ms, disk_mb_per_s or network_mbit_per_s.")
    private Map<String, Double> costs = new LinkedHashMap<>();

    @Option(
            names = "--shared-cores",
            paramLabel = "N",
            description = "All replicas run on one machine with N cores. Default: each has a machine to itself.")
    private int sharedCores = Assumptions.OWN_MACHINES;

    @Option(
            names = "--queue",
            paramLabel = "MODEL",
            description = "M/M/1, M/D/1, M/G/1 or G/G/1. Default: ${DEFAULT-VALUE}.")
    private String queue = "M/D/1";

    @Option(
            names = "--service-cv2",
            paramLabel = "C",
            description = "For M/G/1 and G/G/1, the variance of service times over their squared mean. Default: "
                    + SERVICE_VARIATION + ".")
    private @Nullable Double serviceVariation;

    @Option(
            names = "--arrival-cv2",
            paramLabel = "C",
            description = "For G/G/1, the same for the gaps between arrivals. Default: " + ARRIVAL_VARIATION + ".")
    private @Nullable Double arrivalVariation;

    @Option(
            names = "--max-batch",
            paramLabel = "N",
            description = "The most commands in a batch. Default: ${DEFAULT-VALUE}.")
    private int maxBatch = Assumptions.DEFAULT.maxBatch();

    @Option(
            names = "--window",
            paramLabel = "N",
            description = "The most batches in flight from a member. Default: ${DEFAULT-VALUE}.")
    private int window = Assumptions.DEFAULT.window();

    @Option(
            names = "--fast-path",
            paramLabel = "SHARE",
            description = "The share of QuePaxa's slots on its fast path. Default: 1.")
    private double fastShare = QuePaxaPaths.CALM.fastShare();

    @Option(
            names = "--round-success",
            paramLabel = "P",
            description = "The chance that a slow QuePaxa round decides, 0.5 to 1. Default: 1.")
    private double roundSuccess = QuePaxaPaths.CALM.roundSuccess();

    Assumptions read() throws IOException {
        MachineCosts base = costsFile == null ? MachineCosts.ASSUMED : MachineCosts.read(costsFile);
        return new Assumptions(
                base.with(costs),
                queueModel(),
                maxBatch,
                window,
                new QuePaxaPaths(fastShare, roundSuccess),
                sharedCores);
    }

    private QueueModel queueModel() {
        String model = queue.replace("/", "").toUpperCase(Locale.ROOT);
        if ((arrivalVariation != null && !model.equals("GG1")) || (serviceVariation != null && !model.endsWith("G1"))) {
            throw new IllegalArgumentException(
                    "--arrival-cv2 goes with --queue G/G/1, and --service-cv2 with that or M/G/1");
        }
        double service = Objects.requireNonNullElse(serviceVariation, SERVICE_VARIATION);
        return switch (model) {
            case "MM1" -> QueueModel.MM1;
            case "MD1" -> QueueModel.MD1;
            case "MG1" -> QueueModel.mg1(service);
            case "GG1" -> QueueModel.gg1(Objects.requireNonNullElse(arrivalVariation, ARRIVAL_VARIATION), service);
            default ->
                throw new IllegalArgumentException("--queue takes M/M/1, M/D/1, M/G/1 or G/G/1, not '" + queue + "'");
        };
    }
}
