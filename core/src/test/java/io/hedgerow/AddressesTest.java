package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Client;
import io.hedgerow.api.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What needs a hosts file of its own. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs a second loopback address")
class AddressesTest {
    @Test
    void aNameIsLookedUpAfreshOnReconnecting(@TempDir Path root) throws Exception {
        String hosts = "-Djdk.net.hosts.file=" + root.resolve("hosts");

        assertThat(OwnJvm.run(Program.class, root, hosts, "-Dsun.net.inetaddr.ttl=0"))
                .contains("wrote x at 127.0.0.1", "wrote xx at 127.0.0.2");
    }

    /** The dialling end is a client, which shares the members' transport and which nobody can dial instead. */
    static final class Program {
        public static void main(String[] arguments) throws IOException {
            Path root = Path.of(arguments[0]);
            String port = LocalCluster.freeAddress().replace("127.0.0.1", "");
            Path hosts = Files.createFile(root.resolve("hosts"));
            try (LocalCluster cluster = new LocalCluster(root, "a");
                    Client client = Hedgerow.client("member.test" + port)
                            .findMembers(false)
                            .start()) {
                for (String host : List.of("127.0.0.1", "127.0.0.2")) {
                    Files.writeString(hosts, host + " member.test\n");
                    Node node = cluster.with(builder -> builder.clientPort(host + port))
                            .start("a");
                    String text =
                            Ledger.write(client.createGroup("book", "ledger").join(), "x");
                    System.out.println("wrote " + text + " at " + host);
                    node.close();
                }
            }
        }
    }
}
