package io.hedgerow.cli.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.Yaml;

/** The files in {@code deploy/}. */
public final class Manifests {
    public static final Path DEPLOY = Path.of("..", "deploy").toAbsolutePath().normalize();
    public static final Path STATEFUL_SET = DEPLOY.resolve("kubernetes/hedgerow.yaml");
    public static final Path STATIC_POD = DEPLOY.resolve("kubeadm/etcd.yaml");

    private Manifests() {}

    public static List<JsonNode> read(Path file) throws IOException {
        List<JsonNode> objects = new ArrayList<>();
        ObjectMapper json = new ObjectMapper();
        for (Object document : new Yaml().loadAll(Files.readString(file))) objects.add(json.valueToTree(document));
        return objects;
    }
}
