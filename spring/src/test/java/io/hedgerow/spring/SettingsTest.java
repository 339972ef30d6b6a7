package io.hedgerow.spring;

import static io.hedgerow.spring.Applications.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class SettingsTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name=                             | hedgerow.name is not set
            data-dir=                         | hedgerow.data-dir is not set
            data-directory=x                  | hedgerow.data-directory
            limits.call-timout=1s             | hedgerow.limits.call-timout
            groups.visits.protocl=raft        | hedgerow.groups.visits.protocl
            groups.visits.protocol=zab        | hedgerow.groups.visits.protocol
            groups.vists.protocol=raft        | hedgerow.groups.vists matches no MachineType or MachineFactory bean; those are [visits]
            groups.visits.lease-reads=true    | hedgerow.groups.visits is invalid: lease-reads needs a master-lease
            name=d                            | not among hedgerow.founders [a]
            limits.max-command-size=3GB       | hedgerow.limits.max-command-size is invalid
            limits.memory-budget=1MB          | two commands of hedgerow.limits.max-command-size
            shards=0                          | hedgerow.shards is invalid
            tls.private-key=key.pem           | hedgerow.tls.certificate is not set
            admin.tls.certificate=missing.pem | hedgerow.admin.tls.certificate is missing.pem, which cannot be read
            client.may-administer=true        | need a hedgerow.client.listen
            allowed-certificate-names=op      | hedgerow.allowed-certificate-names and
            """)
    void aBadSettingIsNamed(String setting, String message) {
        new Applications(dir)
                .alone()
                .withPropertyValues("hedgerow." + setting)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @Test
    void itCanBeTurnedOff() {
        Applications.unconfigured()
                .withPropertyValues("hedgerow.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Node.class));
    }

    @Test
    void settingsAndCustomizersReachTheNode() {
        String clientPort = Applications.address();
        new Applications(dir)
                .alone()
                .withPropertyValues(
                        "hedgerow.groups.visits.protocol=multi-paxos",
                        "hedgerow.client.listen=" + clientPort,
                        "hedgerow.limits.max-command-size=1MB")
                .withBean(NodeCustomizer.class, () -> builder -> builder.maxCommandBytes(1000))
                .run(context -> {
                    Group group = visits(context).untyped();
                    assertThat(group.status().join().protocol()).isEqualTo(Protocol.MULTI_PAXOS);
                    assertThatThrownBy(group.submit(new byte[1001])::join).hasMessageContaining("1000");
                    try (Client client = Hedgerow.client(clientPort).start()) {
                        assertThat(client.groups().join()).containsExactly("visits");
                    }
                });
    }

    @Test
    void editorsAreToldOfTheSettings() throws IOException {
        assertThat(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")))
                .contains("hedgerow.data-dir", "hedgerow.admin.tls.private-key", "How long a call may take");
    }
}
