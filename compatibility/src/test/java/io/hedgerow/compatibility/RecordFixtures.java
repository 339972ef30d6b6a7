package io.hedgerow.compatibility;

import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

    private void pack(String name) throws IOException {
        new Fixture(Fixture.ROOT.resolve(System.getProperty("version")).resolve(name + ".zip")).packFrom(kept);
    }
}
