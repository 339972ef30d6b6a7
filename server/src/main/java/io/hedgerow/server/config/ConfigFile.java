package io.hedgerow.server.config;

import io.hedgerow.files.FileErrors;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads etcd's YAML file as if it were flags. Values stay text, so a member called {@code no} or {@code 007} keeps its name. */
final class ConfigFile {
    private static final Map<String, String> SECTION_PREFIXES =
            Map.of("client-transport-security", "", "peer-transport-security", "peer-");
    private static final Map<String, String> RENAMED = Map.of(
            "allowed-cn",
            "client-cert-allowed-cn",
            "allowed-hostname",
            "client-cert-allowed-hostname",
            "peer-allowed-cn",
            "peer-cert-allowed-cn",
            "peer-allowed-hostname",
            "peer-cert-allowed-hostname");

    private final Path file;
    private final Map<String, String> values = new LinkedHashMap<>();

    private ConfigFile(Path file) {
        this.file = file;
    }

    static Map<String, String> read(Path file) {
        ConfigFile config = new ConfigFile(file);
        if (Files.isDirectory(file)) throw new ConfigException("the configuration file " + file + " is a directory");
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            Node root = new Yaml().compose(reader);
            if (root != null) config.section(root, "", true);
        } catch (NoSuchFileException missing) {
            throw new ConfigException("the configuration file " + file + " does not exist");
        } catch (IOException unreadable) {
            throw new ConfigException(
                    "cannot read the configuration file " + file + ": " + FileErrors.reason(unreadable));
        } catch (YAMLException unreadable) {
            throw new ConfigException(
                    "cannot read " + file + " as YAML in UTF-8 or UTF-16: " + unreadable.getMessage());
        }
        return config.values;
    }

    private void section(Node node, String prefix, boolean top) {
        if (node.getTag().equals(Tag.NULL)) return;
        if (!(node instanceof MappingNode mapping)) throw wrong(node, "expected lines like 'name: value'");
        for (NodeTuple setting : mapping.getValue()) {
            String key = prefix + scalar(setting.getKeyNode());
            String inner = top ? SECTION_PREFIXES.get(key) : null;
            if (inner != null) {
                section(setting.getValueNode(), inner, false);
            } else if (key.equals("socket-options")) {
                values.put(key, "given");
            } else if (values.put(RENAMED.getOrDefault(key, key), text(setting.getValueNode())) != null) {
                throw wrong(setting.getKeyNode(), key + " is set twice");
            }
        }
    }

    private String text(Node node) {
        if (node instanceof SequenceNode list)
            return list.getValue().stream().map(this::scalar).collect(Collectors.joining(","));
        return scalar(node);
    }

    private String scalar(Node node) {
        if (!(node instanceof ScalarNode scalar)) throw wrong(node, "expected a value, or a list of values");
        return node.getTag().equals(Tag.NULL) ? "" : scalar.getValue();
    }

    private ConfigException wrong(Node node, String cause) {
        return new ConfigException(file + ", line " + (node.getStartMark().getLine() + 1) + ": " + cause);
    }
}
