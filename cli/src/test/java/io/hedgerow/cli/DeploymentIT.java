package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.hedgerow.cli.process.Image;
import io.hedgerow.cli.process.Loopback;
import io.hedgerow.cli.process.Manifests;
import io.hedgerow.cli.process.ServeCluster;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The manifests' command lines and probes. Only their addresses and their volumes' places are the test's own. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs several loopback addresses")
class DeploymentIT {
    private static final String NODE_ADDRESS = "192.0.2.10";

    private final Loopback loopback = new Loopback();
    private final List<Program> pods = new ArrayList<>();

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        pods.forEach(Program::close);
    }

    @Test
    void theStatefulSetIsAliveAloneAndReadyTogetherAndOutlivesAPod() throws IOException {
        JsonNode set = Manifests.read(Manifests.STATEFUL_SET).get(3);
        JsonNode container = set.at("/spec/template/spec/containers/0");
        int replicas = set.at("/spec/replicas").asInt();
        Map<String, String> names = new HashMap<>(Map.of("hedgerow.shop.svc", loopback.address(1)));
        for (int pod = 0; pod < replicas; pod++) names.put(hostOf(set, pod), loopback.address(pod));
        Image image = new Image(dir.resolve("image"), Loopback.resolving(dir, names));
        run(Manifests.DEPLOY.resolve("kubernetes/make-certificates").toString(), "shop");

        for (int pod = 0; pod < replicas; pod++) {
            Map<String, String> fields = Map.of(
                    "metadata.name",
                    nameOf(set, pod),
                    "metadata.namespace",
                    "shop",
                    "status.podIP",
                    loopback.address(pod));
            pods.add(image.run(container, fields, Map.of("data", dir.resolve("data" + pod), "tls", dir)));
            if (pod > 0) continue;
            awaitProbe(container, "startupProbe", loopback.address(pod));
            assertThat(probe(container, "livenessProbe", loopback.address(pod))).isEqualTo(200);
            assertThat(probe(container, "readinessProbe", loopback.address(pod)))
                    .isEqualTo(503);
        }
        for (int pod = 0; pod < replicas; pod++) awaitProbe(container, "readinessProbe", loopback.address(pod));

        String[] client = {"--cacert=ca.crt", "--cert=client.crt", "--key=client.key"};
        image.run(dir, "put", "k", "v", "--endpoints=" + hostOf(set, 0) + ":2379", client[0], client[1], client[2])
                .awaitSuccess();
        pods.get(0).signal("TERM");
        assertThat(pods.get(0).awaitExit()).isEqualTo(143);
        assertThat(image.run(dir, "get", "k", "--endpoints=hedgerow.shop.svc:2379", client[0], client[1], client[2])
                        .awaitSuccess())
                .isEqualTo("k\nv\n");
    }

    @Test
    @Tag("thorough")
    void theStaticPodAndTheOneThatKubeadmWritesServeTheSameData() throws IOException {
        Path written = runKubeadm();
        Image image = new Image(dir.resolve("image"), "");
        Path data = dir.resolve("data");
        Path certificates = dir.resolve("pki/etcd");

        try (Program pod = staticPod(image, Manifests.STATIC_POD, Map.of("data", data, "certificates", certificates))) {
            asApiServer(loopback.address(0), "put", "k", "v");
            assertThat(pod.errors()).doesNotContain("WARN");
        }
        staticPod(image, written, Map.of("etcd-data", data, "etcd-certs", certificates));
        assertThat(asApiServer(loopback.address(1), "get", "k")).isEqualTo("k\nv\n");
        assertThat(Manifests.read(written).get(0).at("/spec/containers/0/image").asText())
                .isEqualTo("hedgerow");
    }

    /** Makes etcd's certificates, and returns the patched pod. With these settings kubeadm connects to nothing. */
    private Path runKubeadm() throws IOException {
        String kubeadm = Program.find("kubeadm");
        Files.writeString(dir.resolve("kubeadm.yaml"), """
                apiVersion: kubeadm.k8s.io/v1beta4
                kind: InitConfiguration
                localAPIEndpoint: {advertiseAddress: %1$s}
                nodeRegistration: {name: control-1, criSocket: "unix://%2$s/none.sock"}
                patches: {directory: "%3$s/kubeadm/patches"}
                ---
                apiVersion: kubeadm.k8s.io/v1beta4
                kind: ClusterConfiguration
                kubernetesVersion: %4$s
                certificatesDir: "%2$s/pki"
                encryptionAlgorithm: RSA-2048
                etcd:
                  local: {dataDir: "%2$s/data", serverCertSANs: [%5$s, %6$s]}
                """.formatted(
                        NODE_ADDRESS,
                        dir,
                        Manifests.DEPLOY,
                        run(kubeadm, "version", "-o", "short").strip(),
                        loopback.address(0),
                        loopback.address(1)));
        for (String certificate : List.of("etcd-ca", "etcd-server", "etcd-peer", "apiserver-etcd-client")) {
            run(kubeadm, "init", "phase", "certs", certificate, "--config=kubeadm.yaml");
        }
        Path written = Files.createDirectory(dir.resolve("written"));
        Program.start(
                        dir,
                        Map.of("KUBEADM_INIT_DRYRUN_DIR", written.toString()),
                        List.of(kubeadm, "init", "phase", "etcd", "local", "--config=kubeadm.yaml", "--dry-run"))
                .awaitSuccess();
        return written.resolve("etcd.yaml");
    }

    private Program staticPod(Image image, Path manifest, Map<String, Path> volumes) throws IOException {
        String moved = Files.readString(manifest)
                .replace("127.0.0.1", loopback.address(0))
                .replace(NODE_ADDRESS, loopback.address(1));
        JsonNode container = Manifests.read(Files.writeString(dir.resolve("pod.yaml"), moved))
                .get(0)
                .at("/spec/containers/0");
        Program pod = image.run(container, Map.of(), volumes);
        pods.clear();
        pods.add(pod);
        for (String kind : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            awaitProbe(container, kind, loopback.address(1));
        }
        return pod;
    }

    private String asApiServer(String host, String... arguments) {
        List<String> all = new ArrayList<>(List.of(
                "--cacert=pki/etcd/ca.crt",
                "--cert=pki/apiserver-etcd-client.crt",
                "--key=pki/apiserver-etcd-client.key"));
        all.addAll(List.of(arguments));
        return Program.etcdctl(dir, "https://" + host + ":2379", all.toArray(String[]::new))
                .awaitSuccess();
    }

    private void awaitProbe(JsonNode container, String kind, String podAddress) {
        await().atMost(ServeCluster.PATIENCE)
                .ignoreExceptions()
                .failFast(() -> assertThat(pods).allMatch(Program::isAlive))
                .until(() -> probe(container, kind, podAddress) == 200);
    }

    private static int probe(JsonNode container, String kind, String podAddress) throws IOException {
        JsonNode get = container.path(kind).path("httpGet");
        JsonNode port = get.path("port");
        for (JsonNode named : container.path("ports")) {
            if (named.path("name").equals(port)) port = named.path("containerPort");
        }
        URI url = URI.create("http://" + get.path("host").asText(podAddress) + ":" + port.asInt()
                + get.path("path").asText());
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout((int) ServeCluster.PATIENCE.toMillis());
        try {
            return connection.getResponseCode();
        } finally {
            connection.disconnect();
        }
    }

    private String run(String... command) {
        return Program.start(dir, List.of(command)).awaitSuccess();
    }

    private static String nameOf(JsonNode set, int pod) {
        return set.at("/metadata/name").asText() + "-" + pod;
    }

    private static String hostOf(JsonNode set, int pod) {
        return nameOf(set, pod) + "." + set.at("/spec/serviceName").asText() + ".shop.svc";
    }
}
