package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.MEMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.api.Protocol;
import io.hedgerow.cli.process.Manifests;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An unmodified kube-apiserver keeps its objects in Hedgerow while each member in turn is killed and restarted. */
@Tag("thorough")
@Timeout(600)
class KubernetesIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MAPS = "/api/v1/namespaces/default/configmaps";
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final int port = FreePorts.next();
    private HttpClient http;

    @TempDir
    Path dir;

    @Test
    void createsListsWatchesAndDeletesThroughTheLossOfEachMember() throws Exception {
        String program = Program.find("kube-apiserver");
        try (ServeCluster cluster = new ServeCluster(dir, Protocol.QUEPAXA)) {
            cluster.start(MEMBERS);
            try (Program apiServer = startApiServer(program, cluster)) {
                await().atMost(PATIENCE)
                        .pollInterval(Duration.ofSeconds(1))
                        .ignoreExceptions()
                        .failFast(() -> !apiServer.isAlive())
                        .until(this::isReady);
                String since = JSON.readTree(send("GET", MAPS, "").body())
                        .at("/metadata/resourceVersion")
                        .asText();
                Iterator<String> watch = http.send(
                                request("GET", MAPS + "?watch=true&resourceVersion=" + since, ""),
                                HttpResponse.BodyHandlers.ofLines())
                        .body()
                        .iterator();

                for (String member : MEMBERS) {
                    cluster.kill(List.of(member));
                    create("kept-" + member);
                    create("gone-" + member);
                    persist("DELETE", MAPS + "/gone-" + member, "", Set.of(200, 404));
                    assertThat(List.of(describe(watch.next()), describe(watch.next()), describe(watch.next())))
                            .containsExactly("ADDED kept-" + member, "ADDED gone-" + member, "DELETED gone-" + member);
                    cluster.start(List.of(member));
                }

                assertThat(namesIn(MAPS)).containsExactly("kept-a", "kept-b", "kept-c");
                assertThat(namesIn(MAPS + "?limit=2")).containsExactly("kept-a", "kept-b");
                assertThat(cluster.client("a").all(false)).containsKey("/registry/configmaps/default/kept-c");
                assertThat(apiServer.errors()).doesNotContain("RequestWatchProgress feature is not supported");

                acceptsTheManifests();
            }
        }
    }

    /** This shares the test's API server, which takes long to start. */
    private void acceptsTheManifests() throws Exception {
        String strictest =
                "{\"metadata\":{\"name\":\"shop\",\"labels\":{\"pod-security.kubernetes.io/warn\":\"restricted\"}}}";
        persist("POST", "/api/v1/namespaces", strictest, Set.of(201, 409));
        persist(
                "POST",
                "/api/v1/namespaces/kube-system/serviceaccounts",
                "{\"metadata\":{\"name\":\"default\"}}",
                Set.of(201, 409));

        List<JsonNode> objects = new ArrayList<>(Manifests.read(Manifests.STATEFUL_SET));
        objects.addAll(Manifests.read(Manifests.STATIC_POD));
        assertThat(objects).hasSize(5);
        for (JsonNode object : objects) {
            HttpResponse<String> response = tryOut(object);
            assertThat(response.statusCode()).as(response.body()).isEqualTo(201);
            assertThat(response.headers().allValues("Warning")).isEmpty();

            object.withObject("/spec").put("misspelt", true);
            assertThat(tryOut(object).body()).contains("unknown field", "spec.misspelt");
        }
    }

    private HttpResponse<String> tryOut(JsonNode object) throws Exception {
        String version = object.path("apiVersion").asText();
        String path = (version.equals("v1") ? "/api/" : "/apis/") + version + "/namespaces/"
                + object.at("/metadata/namespace").asText("shop") + "/"
                + object.path("kind").asText().toLowerCase(Locale.ROOT) + "s";
        return send("POST", path + "?dryRun=All&fieldValidation=Strict", object.toString());
    }

    private Program startApiServer(String program, ServeCluster cluster) throws Exception {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Files.writeString(
                dir.resolve("sa.key"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                        + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(dir.resolve("tokens.csv"), "test-token,admin,1,system:masters\n");
        return Program.start(
                dir,
                List.of(
                        program,
                        "--etcd-servers=" + MEMBERS.stream().map(cluster::url).collect(Collectors.joining(",")),
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--secure-port=" + port,
                        "--endpoint-reconciler-type=none",
                        "--cert-dir=certs",
                        "--service-cluster-ip-range=10.0.0.0/24",
                        "--service-account-issuer=https://127.0.0.1:" + port,
                        "--service-account-key-file=sa.key",
                        "--service-account-signing-key-file=sa.key",
                        "--token-auth-file=tokens.csv",
                        "--etcd-compaction-interval=10s"));
    }

    private boolean isReady() throws Exception {
        if (http == null)
            http = HttpClient.newBuilder()
                    .sslContext(trusting(dir.resolve("certs/apiserver.crt")))
                    .build();
        return send("GET", "/readyz", "").statusCode() == 200
                && send("GET", "/api/v1/namespaces/default", "").statusCode() == 200;
    }

    private static SSLContext trusting(Path certificates) throws Exception {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        var pem = new ByteArrayInputStream(Files.readAllBytes(certificates));
        for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
            trusted.setCertificateEntry("certificate " + trusted.size(), certificate);
        }
        if (trusted.size() == 0) throw new IOException(certificates + " is not written yet");
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, factory.getTrustManagers(), null);
        return context;
    }

    private void create(String name) {
        persist("POST", MAPS, "{\"metadata\":{\"name\":\"" + name + "\"},\"data\":{\"k\":\"v\"}}", Set.of(201, 409));
    }

    /** A call that was on its way to the killed member fails, as it would with etcd, and may have taken effect. */
    private String persist(String method, String path, String body, Set<Integer> done) {
        return await().atMost(PATIENCE)
                .until(() -> send(method, path, body), response -> done.contains(response.statusCode()))
                .body();
    }

    private List<String> namesIn(String path) throws IOException {
        return JSON.readTree(persist("GET", path, "", Set.of(200)))
                .path("items")
                .findValuesAsText("name");
    }

    private static String describe(String line) throws IOException {
        JsonNode event = JSON.readTree(line);
        return event.path("type").asText() + " "
                + event.at("/object/metadata/name").asText(line);
    }

    private HttpResponse<String> send(String method, String path, String body) throws Exception {
        return http.send(request(method, path, body), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest request(String method, String path, String body) {
        return HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
                .headers("Authorization", "Bearer test-token", "Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
    }
}
