package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.report.Report;
import io.hedgerow.planner.RoundTrips;
import java.util.List;
import java.util.Optional;

/** A question about the protocols: what to try, and how to show the answer. */
interface Experiment {
    String title();

    /** What is done and measured, in a paragraph. */
    String procedure();

    /** The wide-area network, if the experiment has one. */
    Optional<RoundTrips> wan();

    List<Trial> trials();

    /** Who wins and by how much, as the rest of a sentence that begins with "Simulated:" or "Measured:". */
    String finding(Results results);

    /** What the experiment means for a protocol that it was not made for; empty if there is nothing to add. */
    Optional<String> caveat(Protocol protocol);

    void present(Results results, Report report);
}
