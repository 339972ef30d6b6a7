package io.hedgerow.lab.experiments;

import io.hedgerow.lab.report.Report;
import io.hedgerow.lab.testbed.Hardware;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The part of a report that says what was simulated and what was measured. */
record MethodSection(LabOptions options) {
    static String seconds(Duration time) {
        return Numbers.rounded(time.toMillis() / 1e3) + " s";
    }

    String source() {
        return options.real() ? "Measured" : "Simulated";
    }

    String summary() {
        String runs = options.runs() == 1
                ? "Each figure comes from one run."
                : "Each figure is the median of " + options.runs() + " runs; whiskers and brackets give their range.";
        return (options.real()
                        ? "The members ran in real time on one machine, with emulated link delays. "
                        : "Hedgerow's shipped code ran on modelled machines and links. ")
                + runs;
    }

    void describe(Optional<RoundTrips> wan, List<Trial> trials, Report report) {
        report.heading("What was simulated and what was measured");
        report.paragraph(options.real() ? real() : simulated());
        report.paragraph("Commands are " + options.commandBytes() + "-byte key-value writes. They fall due as a"
                + " Poisson process, evenly over the members, and clients never wait for one before sending the next."
                + " Latency runs from when a command was due until its own member answers. A command that fails or is"
                + " never answered counts as infinitely slow: tables then say “never”, and charts draw a cross on top. Settings"
                + " are the defaults unless stated. The first seed is " + options.seed() + ". A LAN's round trip is "
                + Numbers.rounded(Sites.LAN_MILLIS) + " ms.");
        report.paragraph(
                "A group has collapsed if it completes less than 90% of the commands due, or leaves half of them"
                        + " unanswered. Tables say so, and charts mark the point with a cross. Since arrivals are random, the load"
                        + " really offered differs a little from the nominal one. Answers beyond the number of commands due belong"
                        + " to an earlier backlog: they do not count as completed, and the CSV lists them apart.");
        if (trials.stream().anyMatch(trial -> trial.setup().conflictShare().isPresent())) {
            report.paragraph("Under EPaxos the state machine declares each write's key, and the group commits out of"
                    + " order. Unless stated, " + Unit.PERCENT.format(100 * LabOptions.EPAXOS_CONFLICTS)
                    + " of commands"
                    + " write one and the same key, as in the QuePaxa paper. Whole batches conflict, so at thousands of"
                    + " commands a second nearly all of them do.");
        }
        if (options.bundles()) {
            report.paragraph("To save time, loads above " + Numbers.rounded(Pace.FAR_SUBMISSIONS) + " a second ("
                    + Numbers.rounded(Pace.NEAR_SUBMISSIONS) + " where round trips are under " + Pace.NEAR_MILLIS
                    + " ms) were submitted in bundles, each taking as many bytes as the commands that it stands for."
                    + " The flag --exact submits every command singly.");
        }
        wan.ifPresent(sites -> {
            report.paragraph(
                    options.wan().isPresent()
                            ? "The round trips between regions, as given:"
                            : "The round trips between regions are round and illustrative, not measured:");
            report.table(
                    Tables.row("From", sites.sites().stream()),
                    IntStream.range(0, sites.size())
                            .mapToObj(from -> Tables.row(
                                    sites.sites().get(from),
                                    IntStream.range(0, sites.size())
                                            .mapToObj(to -> from == to ? "-" : Unit.MS.format(sites.millis(from, to)))))
                            .toList());
        });
    }

    private static String simulated() {
        Hardware hardware = Hardware.STANDARD;
        return "Nothing here was measured on hardware. Whole nodes, with their real protocols, batching and log, ran in"
                + " simulated time. Each has its own processor, which spends "
                + Numbers.rounded(hardware.perTransfer().toNanos() / 1e3) + " µs on each send or receipt and "
                + Numbers.rounded(hardware.nanosPerByte())
                + " ns on each byte; the state machine only counts, and takes no time. It sends at most "
                + Numbers.rounded(hardware.bytesPerSecond() * 8 / 1e6) + " Mbit/s, and a sync takes about "
                + Numbers.rounded(hardware.sync().toNanos() / 1e6) + " ms. Links add up to 1% of jitter and lose"
                + " nothing. These machines are slow on purpose, so that they saturate at loads that can be simulated:"
                + " compare the protocols with each other, and not with a real cluster.";
    }

    private static String real() {
        return "All members and the clients ran in one JVM (Java "
                + Runtime.version().feature() + ", "
                + System.getProperty("os.name") + ") and shared its "
                + Runtime.getRuntime().availableProcessors() + " processors and one disk, so throughput is that of the"
                + " whole machine. Time, TCP sockets, files, syncs and the hash table of values were real. Distance, attacks and deaths were"
                + " emulated by holding back or dropping bytes at the sockets, and slow machines by pausing their"
                + " network threads. Bandwidth was not limited.";
    }
}
