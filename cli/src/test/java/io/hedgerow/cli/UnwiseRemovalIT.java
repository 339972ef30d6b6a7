package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.ServeCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, of which an operator removes a healthy one while another is down. */
@Tag("thorough")
class UnwiseRemovalIT {
    private ServeCluster cluster;

    @TempDir
    Path dir;

    @BeforeEach
    void start() throws IOException {
        cluster = new ServeCluster(dir, Protocol.QUEPAXA);
        cluster.start(MEMBERS);
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void withOneMemberDeadOnlyThatOneCanBeRemoved() throws IOException {
        String b = idOf("b");
        String c = idOf("c");
        cluster.kill(List.of("c"));

        assertThatThrownBy(() -> remove(b)).hasMessageContaining("majority");
        assertThat(names()).containsExactlyElementsOf(MEMBERS);
        cluster.stop("b");
        cluster.start(List.of("b"));
        assertBothServe();

        remove(c);
        assertThat(names()).containsExactly("a", "b");
        assertBothServe();
    }

    @Test
    void aMemberThatFrozeAMomentBeforeStopsNoWrites() throws IOException {
        String b = idOf("b");
        cluster.freeze("c");

        assertThatThrownBy(() -> remove(b)).isInstanceOf(IOException.class);
        assertBothServe();
        assertThat(names()).containsExactlyElementsOf(MEMBERS);
    }

    private void assertBothServe() throws IOException {
        for (String writer : List.of("a", "b")) {
            cluster.client(writer).put("key", writer);
            for (String reader : List.of("a", "b"))
                assertThat(cluster.client(reader).get("key")).isEqualTo(writer);
        }
    }

    private String idOf(String member) throws IOException {
        return cluster.client(member)
                .call("/v3/maintenance/status", Map.of())
                .at("/header/member_id")
                .asText();
    }

    private void remove(String id) throws IOException {
        cluster.client("a").call("/v3/cluster/member/remove", Map.of("ID", id));
    }

    private List<String> names() throws IOException {
        return cluster.client("a")
                .call("/v3/cluster/member/list", Map.of("linearizable", true))
                .findValuesAsText("name");
    }
}
