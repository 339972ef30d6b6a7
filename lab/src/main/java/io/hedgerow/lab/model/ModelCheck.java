package io.hedgerow.lab.model;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.experiments.Numbers;
import io.hedgerow.lab.local.OutputFolder;
import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.RealTestbed;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.lab.testbed.Testbed;
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/**
 * Sets the planner's model beside real members on this machine.
 *
 * @param costs the machine's, or empty to calibrate first
 * @param replicas the sizes of cluster to judge it on, of 3 to 5 members
 * @param sizes the sizes of command to judge it on
 * @param parts which comparisons to make
 * @param window how long to measure each point
 */
public record ModelCheck(
        Optional<MachineCosts> costs,
        List<Protocol> protocols,
        List<Integer> replicas,
        List<Integer> sizes,
        Set<Part> parts,
        Duration window,
        Path tempParent) {
    private static final int WARM_UP_RATE = 20_000;

    /** The comparisons, which can be made alone. */
    public enum Part {
        /** Each protocol's capacity, and its latency below that. */
        CAPACITY,
        /** EPaxos's latency under a light load, as more commands conflict. */
        CONFLICTS,
        QUEUES,
        JITTER;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Refuses a choice of protocols that leaves nothing to compare. */
    public ModelCheck {
        if (protocols.stream().allMatch(Protocol.RABIA::equals)) {
            throw new IllegalArgumentException("the planner does not model Rabia, so there is nothing to check");
        }
        if (parts.equals(Set.of(Part.CONFLICTS)) && !protocols.contains(Protocol.EPAXOS)) {
            throw new IllegalArgumentException(
                    "the part on conflicts is about EPaxos, which is not among the protocols");
        }
    }

    List<Protocol> modelled() {
        return protocols.stream()
                .distinct()
                .filter(protocol -> protocol != Protocol.RABIA)
                .toList();
    }

    /** Measures, and returns the files that it wrote, the report last. */
    public List<Path> run(Path out, Consumer<String> progress) throws IOException, InterruptedException {
        OutputFolder.prepare(out);
        warmUpCompiler(progress);
        MachineCosts machine = costs.isPresent()
                ? costs.get()
                : Calibrator.measure(tempParent, window, step -> progress.accept("calibrating " + step));
        List<Study> studies = new ArrayList<>();
        if (parts.contains(Part.CAPACITY)) studies.add(Accuracy.measure(this, machine, progress));
        if (parts.contains(Part.CONFLICTS) && protocols.contains(Protocol.EPAXOS)) {
            studies.add(ConflictAccuracy.measure(this, machine, progress));
        }
        if (parts.contains(Part.QUEUES)) studies.add(QueueCurves.measure(tempParent, window, progress));
        if (parts.contains(Part.JITTER)) studies.add(RoundTripSpread.measure(progress));

        String finding = studies.stream()
                .map(Study::finding)
                .collect(Collectors.joining("; ", "Predicted against measured: ", "."));
        Report report = new Report("The planner's model beside measurements", finding)
                .paragraph("Measured in real time, in one run. All members and the clients shared one JVM, "
                        + Runtime.getRuntime().availableProcessors()
                        + " processors and one disk. Sockets and syncs were real; distance was emulated by holding"
                        + " back bytes. Commands fell due as a Poisson process, evenly over the members, and latency"
                        + " counts from when each was due. Dashed lines are the model's.");
        if (protocols.contains(Protocol.RABIA))
            report.paragraph("The planner does not model Rabia, so it is left out.");
        List<Path> files = new ArrayList<>();
        for (Study study : studies) {
            study.present(report);
            files.add(writeCsv(study, out));
        }
        files.add(report.write(out.resolve("model.html")));
        return files;
    }

    /** On a LAN batches come often enough for their code to be compiled soon. Far apart, that would take minutes. */
    private void warmUpCompiler(Consumer<String> progress) throws IOException {
        progress.accept("warming up");
        RoundTrips lan = Sites.lan(replicas.get(0));
        try (Testbed bed = RealTestbed.start(Setup.of(lan, modelled().get(0)), tempParent)) {
            LoadDriver driver = new LoadDriver(bed, lan, sizes.get(0));
            for (Protocol protocol : modelled()) {
                driver.switchTo(protocol);
                driver.hold(WARM_UP_RATE, window.multipliedBy(2));
            }
        }
    }

    private static Path writeCsv(Study study, Path out) throws IOException {
        Path file = out.resolve(study.file());
        try (CSVPrinter csv = CSVFormat.DEFAULT.print(file, StandardCharsets.UTF_8)) {
            for (List<?> row : study.rows()) {
                csv.printRecord(row.stream().map(cell -> cell instanceof Double figure ? Numbers.plain(figure) : cell));
            }
        }
        return file;
    }
}
