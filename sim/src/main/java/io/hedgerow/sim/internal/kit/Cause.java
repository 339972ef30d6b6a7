package io.hedgerow.sim.internal.kit;

/** What most likely lies behind a difference, judged by the check that found it. */
public enum Cause {
    THROWS("the machine throws on a command or a state that it does not expect. That halts a replica, so answer a bad"
            + " command with a reply that says so."),
    REPLY_REUSED("apply returns an array that it changes later. Return a new one each time."),
    NOT_REPEATABLE("the machine reads a clock, a random number or an object's identity hash, or its instances share a"
            + " static field. Use context.time(), and put random values in the command."),
    QUERY_WRITES("a query changes the state, or its answer depends on more than the state. Only one replica sees a"
            + " query. Look for computeIfAbsent, poll, a counter, or a map in access order."),
    SNAPSHOT_INCOMPLETE("the snapshot leaves something out, or restore does not rebuild it: a field, an index, or the"
            + " order of a collection."),
    DIGEST_NOT_RESTORED("restore does not rebuild the digest, the digest depends on how the state was reached, or the"
            + " snapshot leaves out something that the digest covers."),
    RESTORE_KEEPS_OLD_STATE("restore does not replace the whole of an earlier state. Clear every field first."),
    SNAPSHOT_NOT_FROZEN("the snapshot is not frozen: it shares something that later commands change. Copy the state"
            + " in snapshot(), nested objects included, and not in writeTo."),
    ITERATION_ORDER("the machine depends on something that differs between JVMs: the order of Set.of, Set.copyOf,"
            + " Map.of or Map.copyOf, the order of a HashSet or HashMap of enums, an enum's hashCode, or a static field"
            + " that is set from a clock, at random or by the test. Use sorted or linked collections, or EnumSet."),
    JVM_DEFAULTS("the machine uses the default time zone, locale or charset, or today's date. Name them in calls such"
            + " as getBytes, toUpperCase, String.format and atZone."),
    ONLY_IN_CLUSTER("the machine depends on something that a replay does not repeat. It may change its state in"
            + " snapshot() or digest(), use a file or a service, or read a clock or a random number only rarely.");

    private final String explanation;

    Cause(String explanation) {
        this.explanation = explanation;
    }

    String explanation() {
        return explanation;
    }
}
