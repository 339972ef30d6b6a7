package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientDoorsTest {
    @Test
    void grpcAndHttpKeepToTheirOwnUrlsAndHttpToItsHosts(@TempDir Path dir) throws Exception {
        int httpPort = FreePorts.next();
        String http = "http://127.0.0.1:" + httpPort;
        try (Solo solo = new Solo(dir, "listen-client-http-urls", http, "host-whitelist", "etcd.example,localhost")) {
            Program.etcdctl(dir, solo.url(), "put", "k", "v").awaitSuccess();
            assertThat(read("http://localhost:" + httpPort)).startsWith("200").contains("dg==");

            assertThat(read(solo.url())).startsWith("404").contains("--listen-client-http-urls");
            assertThat(read(http)).startsWith("421").contains("--host-whitelist");
            Program grpc = Program.etcdctl(dir, http, "get", "k");
            assertThat(grpc.awaitExit()).isEqualTo(1);
            assertThat(grpc.errors()).contains("404");
        }
    }

    private static String read(String url) throws Exception {
        return Solo.send(HttpRequest.newBuilder(URI.create(url + "/v3/kv/range"))
                .POST(HttpRequest.BodyPublishers.ofString("{\"key\":\"aw==\"}")));
    }
}
