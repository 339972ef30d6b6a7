package io.hedgerow.internal.shard;

import io.hedgerow.internal.shared.Trust;
import java.util.function.LongConsumer;

/** This member's standing as a remote shard sees it. It belongs to the shard's loop. */
final class RemoteTrust implements Trust {
    /** Stands for a doubt that the node's loop has yet to name. No incarnation outranks it, so no group can clear it. */
    private static final long UNNAMED_DOUBT = Long.MAX_VALUE;

    private final long self;
    private final LongConsumer report;
    private Outlook outlook;
    private boolean reporting;

    /** {@code report} takes a later incarnation to the node's loop, and must lead to {@link #reported}. */
    RemoteTrust(long self, Outlook outlook, LongConsumer report) {
        this.self = self;
        this.outlook = outlook;
        this.report = report;
    }

    void update(Outlook next) {
        outlook = next;
    }

    /** The outlook now shows what came of the report. */
    void reported() {
        reporting = false;
    }

    /** The shard abstains at once. A vote cast while it waited for the node's loop could contradict its clone's. */
    @Override
    public void superseded(long incarnation) {
        if (reporting) return;
        reporting = true;
        report.accept(incarnation);
    }

    @Override
    public boolean awaitsRecalls() {
        return outlook.awaitsRecalls();
    }

    @Override
    public long doubt() {
        return reporting ? UNNAMED_DOUBT : outlook.doubt();
    }

    @Override
    public String reason() {
        return outlook.reason();
    }

    @Override
    public boolean isVouchedForBy(long member) {
        if (reporting) return false;
        if (member == self) return outlook.vouchesForItself();
        Outlook.Contact contact = outlook.contacts().get(member);
        return contact != null && contact.vouches();
    }

    @Override
    public boolean isVouchedForByWitness() {
        return !reporting && outlook.witnessVouches();
    }

    @Override
    public boolean doubts(long member) {
        Outlook.Contact contact = outlook.contacts().get(member);
        return contact != null && contact.doubted();
    }
}
