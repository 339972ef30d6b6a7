package io.hedgerow.cli.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files, variables and entry point of the Dockerfile, laid out in a directory and run as plain processes. */
public final class Image {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    private final Path root;
    private final Map<String, String> variables = new HashMap<>();
    private final List<String> entryPoint = new ArrayList<>();

    public Image(Path root, String jvmOptions) throws IOException {
        this.root = root;
        for (String line : Files.readAllLines(Manifests.DEPLOY.resolve("Dockerfile"))) {
            String[] words = line.split("[ =]", 3);
            switch (words[0]) {
                case "COPY" -> copy(Manifests.DEPLOY.resolveSibling(words[1]), Path.of(root + words[2]));
                case "ENV" -> variables.put(words[1], words[2]);
                case "ENTRYPOINT" ->
                    entryPoint.addAll(texts(new ObjectMapper().readTree(line.substring(words[0].length()))));
                default -> {}
            }
        }
        variables.put("PATH", root + variables.get("PATH").replace("$PATH", System.getenv("PATH")));
        variables.put("JAVA_HOME", System.getProperty("java.home"));
        variables.put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 " + jvmOptions);
    }

    /** Runs the entry point. */
    public Program run(Path workDir, String... arguments) {
        List<String> command = new ArrayList<>(entryPoint);
        command.addAll(List.of(arguments));
        return start(workDir, variables, command);
    }

    /**
     * Runs a pod's container with the command line and variables that a kubelet would give it.
     *
     * @param fields the pod's, by paths such as {@code status.podIP}
     * @param volumes the directories that stand in for mounts, by the volumes' names
     */
    public Program run(JsonNode container, Map<String, String> fields, Map<String, Path> volumes) {
        Map<String, String> declared = new HashMap<>();
        for (JsonNode variable : container.path("env")) {
            String field = variable.at("/valueFrom/fieldRef/fieldPath").asText();
            declared.put(
                    variable.path("name").asText(),
                    field.isEmpty() ? expand(variable.path("value").asText(), declared) : fields.get(field));
        }
        List<String> command = new ArrayList<>(container.has("command") ? texts(container.get("command")) : entryPoint);
        command.addAll(texts(container.path("args")));
        command.replaceAll(word -> mount(expand(word, declared), container, volumes));
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(declared);
        return start(root, all, command);
    }

    private static Program start(Path workDir, Map<String, String> variables, List<String> command) {
        // Java would look for the program on its own PATH.
        List<String> found = new ArrayList<>(List.of(Program.find("env")));
        found.addAll(command);
        return Program.start(workDir, variables, found);
    }

    private static String mount(String word, JsonNode container, Map<String, Path> volumes) {
        if (!word.contains("=/")) return word;
        for (JsonNode mount : container.path("volumeMounts")) {
            Path directory = volumes.get(mount.path("name").asText());
            String inside = "=" + mount.path("mountPath").asText();
            if (directory != null && word.contains(inside)) return word.replace(inside, "=" + directory);
        }
        throw new AssertionError(word + " is on no volume");
    }

    private static String expand(String text, Map<String, String> declared) {
        return REFERENCE
                .matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(declared.getOrDefault(name.group(1), name.group())));
    }

    private static List<String> texts(JsonNode list) {
        List<String> texts = new ArrayList<>();
        list.forEach(item -> texts.add(item.asText()));
        return texts;
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
    }
}
