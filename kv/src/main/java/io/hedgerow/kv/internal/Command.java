package io.hedgerow.kv.internal;

import io.hedgerow.kv.auth.AccountChange;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.internal.codec.AccountFormat;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * A request on its way through the log: its bytes, and how to read its reply. {@link Machine} is the other end.
 *
 * <p>A command is a kind and its arguments. Those that can add data carry their sender's quota, so that replicas with
 * different settings still decide alike. A reply is a flag, and then either the result or the reason for refusal. It
 * holds no key and no value: those reach the caller through a {@link Handoff}.
 */
public final class Command<R> {
    /** The order of the constants is part of the stored format. */
    enum Kind {
        RUN,
        COMPACT,
        GRANT,
        RENEW,
        REVOKE,
        EXPIRE,
        AGE,
        SET_ALARM,
        BEGIN_LOAD,
        LOAD,
        FINISH_LOAD,
        FINISH_LOAD_WITH_ACCOUNTS,
        CHANGE_ACCOUNTS,
        /** A caller, and then their command. One that does not start like this is anonymous. */
        FROM
    }

    private final byte[] bytes;
    private final Function<Input, R> result;

    private Command(Output written, Function<Input, R> result) {
        this.bytes = written.take();
        this.result = result;
    }

    /** Its result is only the outline of the outcome. */
    public static Command<Outcome> run(Op op, long quota) {
        Output out = start(Kind.RUN).number(quota);
        OpFormat.write(out, op, 0);
        return new Command<>(out, in -> OpFormat.readOutline(in, 0));
    }

    /**
     * Its result is the label of the {@link Answer} that was left under the ticket. The ticket follows the operation,
     * where release 1.0.0 has stopped reading, so the command has the same effect there.
     */
    public static Command<Long> runForAnswer(Op op, long quota, long ticket) {
        Output out = start(Kind.RUN).number(quota);
        OpFormat.write(out, op, 0);
        return new Command<>(out.word(ticket), Input::number);
    }

    public static Command<Long> compact(long revision) {
        return givingRevision(start(Kind.COMPACT).number(revision));
    }

    /** Grants a lease. If its id is zero, an unused one is derived from the seed. */
    public static Command<Lease> grant(Lease lease, long seed, long quota) {
        return new Command<>(start(Kind.GRANT).lease(lease).number(seed).number(quota), Input::lease);
    }

    public static Command<Lease> renew(long id) {
        return new Command<>(start(Kind.RENEW).number(id), Input::lease);
    }

    public static Command<Long> revoke(long id) {
        return givingRevision(start(Kind.REVOKE).number(id));
    }

    /** Revokes a lease unless it was renewed again after the given renewal. */
    public static Command<Long> expire(long id, long renewal) {
        return givingRevision(start(Kind.EXPIRE).number(id).number(renewal));
    }

    /** Records how old some leases are, except for those that were renewed or ended meanwhile. */
    public static Command<Long> age(List<LeaseAge> ages) {
        return givingRevision(start(Kind.AGE)
                .list(
                        ages,
                        (out, age) -> out.number(age.id()).number(age.renewal()).number(age.millis())));
    }

    public static Command<Long> setAlarm(long raisedBy) {
        return givingRevision(start(Kind.SET_ALARM).number(raisedBy));
    }

    /** Its result is the token that the load's other commands must carry. */
    public static Command<Long> beginLoad() {
        return new Command<>(start(Kind.BEGIN_LOAD), Input::number);
    }

    public static Command<Long> load(long token, List<Lease> leases, List<KeyValue> entries, long quota) {
        Output out = start(Kind.LOAD).number(token);
        return givingRevision(
                out.list(leases, Output::lease).list(entries, Output::entry).number(quota));
    }

    public static Command<Long> finishLoad(long token, long revision) {
        return givingRevision(start(Kind.FINISH_LOAD).number(token).number(revision));
    }

    public static Command<Long> finishLoad(long token, long revision, Accounts accounts) {
        Output out = start(Kind.FINISH_LOAD_WITH_ACCOUNTS).number(token).number(revision);
        return givingRevision(AccountFormat.write(out, accounts));
    }

    public static Command<Long> change(AccountChange change) {
        return givingRevision(AccountFormat.writeChange(start(Kind.CHANGE_ACCOUNTS), change));
    }

    public byte[] bytes() {
        return bytes;
    }

    /** Its bytes with its caller's name, unless the store has never had accounts: release 1.0.0 may then be reading. */
    public byte[] bytesFrom(Caller caller, State known) {
        return known.accounts().wereUsed() ? bytesFrom(caller) : bytes;
    }

    public byte[] bytesFrom(Caller caller) {
        if (caller.equals(Caller.ANONYMOUS)) return bytes;
        byte[] head = start(Kind.FROM)
                .bytes(caller.user())
                .number(caller.tokenRevision())
                .take();
        byte[] whole = Arrays.copyOf(head, head.length + bytes.length);
        System.arraycopy(bytes, 0, whole, head.length, bytes.length);
        return whole;
    }

    /** What reads the machine's reply, and throws {@link StoreException} for a refusal. It does not keep the bytes alive. */
    public Function<byte[], R> reader() {
        Function<Input, R> accepted = result;
        return reply -> {
            Input in = new Input(ByteBuffer.wrap(reply));
            if (!in.flag()) throw new StoreException(in.constant(Reason.values()));
            return accepted.apply(in);
        };
    }

    private static Output start(Kind kind) {
        return new Output().constant(kind);
    }

    private static Command<Long> givingRevision(Output written) {
        return new Command<>(written, Input::number);
    }
}
