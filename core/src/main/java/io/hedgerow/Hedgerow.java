package io.hedgerow;

/**
 * Where every use of the library begins.
 *
 * <pre>{@code
 * try (Node node = Hedgerow.node("a").dataDir(dir).founders(addresses).stateMachine("counter", Counter::new).start()) {
 *     Group visits = node.createGroup("visits", "counter").join();
 *     Result added = visits.submit(bytes).join();
 * }
 * }</pre>
 */
public final class Hedgerow {
    private Hedgerow() {}

    /** Begins to describe the member with this name, which must be unique in its cluster. */
    public static NodeBuilder node(String name) {
        return new NodeBuilder(name);
    }
}
