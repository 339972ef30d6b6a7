package io.hedgerow.internal.group.compare;

import io.hedgerow.internal.group.apply.Difference;
import io.hedgerow.internal.group.apply.Marks;
import io.hedgerow.internal.group.apply.Marks.Span;
import io.hedgerow.internal.group.compare.StateReport.View;
import org.jspecify.annotations.Nullable;

/** What a replica knows of how one other replica's state compares with its own. It outlasts the link to that one. */
final class PeerState {
    /** What the other last concluded. */
    View view = View.NOTHING_AMISS;

    /** Whether a majority has agreed with this replica where the two differ. It stays so while that majority is away. */
    boolean overruled;

    /** What the other was last told, and the position in that report. */
    View told = View.NOTHING_AMISS;

    long toldPosition;
    /** When that was, and how far the other had got by then. */
    long toldAt;

    long positionWhenTold;
    private @Nullable Marks marks;
    private @Nullable Span agreed;
    private @Nullable Difference found;
    private long generationSince;

    void heard(StateReport report) {
        if (report.view().generation() != view.generation()) {
            // Its state has been replaced, unless it was chosen; either way the marks will tell.
            forgetFindings();
            generationSince = report.marks().position();
        }
        view = report.view();
        marks = report.marks();
    }

    /** The other may come back with another state, so its marks are compared no more. */
    void lost() {
        marks = null;
    }

    void forgetFindings() {
        agreed = null;
        found = null;
        overruled = false;
    }

    /** Compares the other's last marks with this replica's, and returns whether that has shown a new difference. */
    boolean compare(Marks own) {
        if (marks == null) return false;
        Marks.Comparison result = own.compare(marks);
        Span span = result.agreed();
        if (span != null) {
            long from = agreed != null && span.from() <= agreed.through() ? agreed.from() : span.from();
            agreed = new Span(Math.min(from, span.from()), span.through());
        }
        Difference before = found;
        Difference seen = result.difference();
        if (seen == null) {
            // Only evidence about the very positions clears a difference: marks that have been lost since do not.
            if (before != null && span != null && span.covers(before)) found = null;
        } else if (before == null || (before.after() < seen.after() && seen.by() <= before.by())) {
            found = seen;
        } else if (span != null && span.covers(before)) {
            found = seen;
            overruled = false;
        }
        return before == null && found != null;
    }

    /** The difference that this replica has seen for itself. */
    @Nullable
    Difference found() {
        return found;
    }

    /** The difference that either of the two has seen. */
    @Nullable
    Difference difference() {
        Difference claimed = view.found();
        return found == null || (claimed != null && claimed.isWithin(found)) ? claimed : found;
    }

    boolean agreesOver(Difference disputed) {
        return difference() == null && agreed != null && agreed.covers(disputed);
    }

    /** Whether this replica is shown to have the state that was chosen, as the other has. */
    boolean sharesChoice() {
        return agreesOver(new Difference(view.choice().disputedAfter(), generationSince, true));
    }

    /** Whether it cannot be: the two differ, or agree only from a later position than the one in dispute. */
    boolean rulesOutChoice() {
        return difference() != null || (agreed != null && agreed.through() >= generationSince && !sharesChoice());
    }

    long agreedThrough() {
        return found != null ? found.after() : agreed == null ? 0 : agreed.through();
    }

    /** The position in the other's last report; negative if there has been none over the present link. */
    long position() {
        return marks == null ? -1 : marks.position();
    }
}
