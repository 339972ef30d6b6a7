package io.hedgerow.kv.internal;

import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.internal.codec.AccountFormat;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.internal.rows.Totals;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;

/** The numbers that go with the rows. An {@link Edit} changes a copy, and a {@link State} never changes its own. */
final class Counters {
    /** How many commands have changed the store. */
    long commands;

    long revision = 1;

    /** The oldest revision that can be read, or -1 before the first compaction. */
    long compacted = -1;

    /** No event of this revision or a later one is missing. */
    long firstRevision;

    long keys;

    /** What counts against the quota. */
    long bytes;

    /** Who raised the alarm that stops the store from growing, or 0. */
    long alarm;

    /** The token of the load in progress, or 0. */
    long loader;

    /** The sum of the {@link Hashes} of the keys and the leases. */
    long contentHash;

    /** How many versions came without an event, and the greatest revision among them. Members may differ in the first. */
    long carried;

    long newestCarried;

    /** Over every event that this member has stored, and over what compactions have dropped. Members agree on the difference. */
    Totals added = Totals.NONE;

    Totals dropped = Totals.NONE;

    Accounts accounts = Accounts.NONE;
    /** Worked out once for each change, since it takes a pass over them all. */
    long accountsHash;

    Counters copy() {
        Counters copy = new Counters();
        copy.commands = commands;
        copy.revision = revision;
        copy.compacted = compacted;
        copy.firstRevision = firstRevision;
        copy.keys = keys;
        copy.bytes = bytes;
        copy.alarm = alarm;
        copy.loader = loader;
        copy.contentHash = contentHash;
        copy.carried = carried;
        copy.newestCarried = newestCarried;
        copy.added = added;
        copy.dropped = dropped;
        copy.accounts = accounts;
        copy.accountsHash = accountsHash;
        return copy;
    }

    void setAccounts(Accounts changed) {
        accounts = changed;
        accountsHash = Hashes.of(AccountFormat.encode(changed));
    }

    long events() {
        return added.events() - dropped.events();
    }

    void requireKept(long past) {
        if (past > revision) throw new StoreException(Reason.FUTURE_REVISION);
        if (past < compacted) throw new StoreException(Reason.COMPACTED);
    }

    void writeTo(Output out) {
        out.number(commands)
                .number(revision)
                .number(compacted)
                .number(firstRevision)
                .number(keys)
                .number(bytes);
        out.number(alarm).number(loader).word(contentHash).number(carried).number(newestCarried);
        added.writeTo(out);
        dropped.writeTo(out);
        AccountFormat.write(out, accounts);
    }

    static Counters read(Input in) {
        Counters read = new Counters();
        read.commands = in.number();
        read.revision = in.number();
        read.compacted = in.number();
        read.firstRevision = in.number();
        read.keys = in.number();
        read.bytes = in.number();
        read.alarm = in.number();
        read.loader = in.number();
        read.contentHash = in.word();
        read.carried = in.number();
        read.newestCarried = in.number();
        read.added = Totals.read(in);
        read.dropped = Totals.read(in);
        read.setAccounts(AccountFormat.read(in));
        return read;
    }
}
