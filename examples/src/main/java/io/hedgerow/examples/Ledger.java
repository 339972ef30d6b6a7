package io.hedgerow.examples;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A bank's accounts. Commands and replies are lines of text, to be easy to read in a log:
 *
 * <pre>open ACCOUNT CENTS | transfer FROM TO CENTS  ->  ok, or why not</pre>
 */
public final class Ledger implements StateMachine {
    static final String OK = "ok";

    private static final String NAME = "([\\w-]{1,64})";
    private static final String CENTS = "(\\d{1,15})";
    private static final Pattern OPEN = Pattern.compile("open " + NAME + " " + CENTS);
    private static final Pattern TRANSFER = Pattern.compile("transfer " + NAME + " " + NAME + " " + CENTS);

    private final Map<String, Long> balances = new TreeMap<>();

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        String line = Text.of(command);
        Matcher open = OPEN.matcher(line);
        if (open.matches()) return Text.bytes(open(open.group(1), Long.parseLong(open.group(2))));
        Matcher transfer = TRANSFER.matcher(line);
        // Throwing would halt every replica, so a bad command gets a reply like any other.
        if (!transfer.matches()) return Text.bytes("not a command");
        return Text.bytes(transfer(transfer.group(1), transfer.group(2), Long.parseLong(transfer.group(3))));
    }

    private String open(String account, long cents) {
        return balances.putIfAbsent(account, cents) == null ? OK : account + " exists";
    }

    private String transfer(String from, String to, long cents) {
        Long source = balances.get(from);
        Long target = balances.get(to);
        if (source == null || target == null) return "no such account";
        if (source < cents) return from + " has too little";
        if (target > Long.MAX_VALUE - cents) return to + " has too much";
        balances.merge(from, -cents, Long::sum);
        balances.merge(to, cents, Long::sum);
        return OK;
    }

    /** Given an account, answers its balance, or nothing if there is no such account. */
    @Override
    public byte[] query(ByteBuffer query) {
        return Text.bytes(Objects.toString(balances.get(Text.of(query)), ""));
    }

    /** Commands wait while this copies. A state of many megabytes wants a persistent map, which needs no copy. */
    @Override
    public Snapshot snapshot() {
        Map<String, Long> frozen = new TreeMap<>(balances);
        return stream -> {
            DataOutputStream out = new DataOutputStream(stream);
            out.writeInt(frozen.size());
            for (Map.Entry<String, Long> account : frozen.entrySet()) {
                out.writeUTF(account.getKey());
                out.writeLong(account.getValue());
            }
        };
    }

    @Override
    public void restore(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        balances.clear();
        for (int left = in.readInt(); left > 0; left--) balances.put(in.readUTF(), in.readLong());
    }
}
