/** The deterministic simulator, and tests for replaced parts. Begin with {@link io.hedgerow.sim.SimulatedCluster}. */
module io.hedgerow.sim {
    requires transitive io.hedgerow;
    requires java.management; // the test kit starts JVMs with the options of its own
    requires static org.junit.jupiter.api;

    exports io.hedgerow.sim;
    exports io.hedgerow.sim.campaign;
    exports io.hedgerow.sim.hardware;
    exports io.hedgerow.sim.kit;
    exports io.hedgerow.sim.parts;

    opens io.hedgerow.sim.parts; // JUnit reflects on the contracts
}
