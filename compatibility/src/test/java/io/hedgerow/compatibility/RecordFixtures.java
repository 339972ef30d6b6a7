package io.hedgerow.compatibility;

import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes this version's fixtures. It runs only by name, once for each release that changes a format. */
class RecordFixtures {
    @TempDir
    Path kept;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @EnumSource
    void cluster(Protocol protocol) throws IOException {
        new ClusterRecording(protocol, kept, scratch).record();
        pack(protocol.toString());
    }

    @Test
    void client() throws Exception {
        new ClientRecording(kept, scratch).record();
        pack("client");
    }

    @Test
    void server() throws Exception {
        new ServerRecording(kept, scratch).record();
        pack("server");
    }

    @Test
    void services() throws IOException {
        new ServicesRecording(kept, scratch).record();
        pack("services");
    }

    @Test
    void rocksDb() throws IOException {
        new CheckpointRecording(kept, scratch).record();
        pack("rocksdb");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void placed(boolean snapshots) throws IOException {
        new PlacementRecording(snapshots, kept, scratch).record();
        pack(snapshots ? "placed-with-snapshots" : "placed");
    }

    @Test
    void witness() throws IOException {
        new WitnessRecording(kept, scratch).record();
        pack("witness");
    }

    @Test
    void troubled() throws IOException {
        new TroubleRecording(kept, scratch).record();
        pack("troubled");
    }

    private void pack(String name) throws IOException {
        new Fixture(Fixture.ROOT.resolve(System.getProperty("version")).resolve(name + ".zip")).packFrom(kept);
    }
}
