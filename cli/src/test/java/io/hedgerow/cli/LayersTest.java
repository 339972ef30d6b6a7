package io.hedgerow.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Imports run downward only, between layers, packages and classes. */
class LayersTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.hedgerow");

    private static final String PUBLIC = "builder api spi typed";
    private static final String SEAM = "consensus quorum invariant wire";
    private static final String CORES = "quepaxa paxos raft mencius rabia epaxos";
    private static final String RUNTIME =
            "node cluster shard link directory identity group checkpoint storage shared history settings env future "
                    + SEAM;

    /** Each layer, and those that it may use. */
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("cli", "lab server planner kv sim files " + PUBLIC),
            Map.entry("lab", "server planner kv sim " + PUBLIC),
            Map.entry("rocksdb", "kv files " + PUBLIC),
            Map.entry("server", "kv rocksdb micrometer tls files " + PUBLIC),
            Map.entry("testing", ""),
            Map.entry("planner", ""),
            Map.entry("kv", PUBLIC),
            Map.entry("micrometer", "spi"),
            Map.entry("typed", "api future"),
            Map.entry("sim", "client wal net " + RUNTIME + " " + PUBLIC),
            Map.entry("builder", "client platform net wal api spi " + RUNTIME),
            Map.entry("client", "api spi link group shared history settings env future " + SEAM),
            Map.entry("node", "api spi client " + RUNTIME + " " + CORES),
            Map.entry("shard", "api link group storage shared history settings env " + SEAM),
            Map.entry(
                    "cluster",
                    "api spi shard link directory identity group storage shared history settings env future " + SEAM),
            Map.entry("link", "api spi directory identity shared history settings env " + SEAM),
            Map.entry("directory", "api identity history settings " + SEAM),
            Map.entry("identity", "spi storage shared settings env " + SEAM),
            Map.entry("checkpoint", "api spi storage env"),
            Map.entry("group", "api spi checkpoint storage shared history settings env future " + SEAM),
            Map.entry("storage", "api spi shared history settings env " + SEAM),
            Map.entry("shared", "api spi settings env " + SEAM),
            Map.entry("history", "api future " + SEAM),
            Map.entry("quepaxa", SEAM),
            Map.entry("paxos", SEAM),
            Map.entry("raft", SEAM),
            Map.entry("mencius", SEAM),
            Map.entry("rabia", SEAM),
            Map.entry("epaxos", SEAM),
            Map.entry("settings", "api spi " + SEAM),
            Map.entry("consensus", "quorum api invariant wire"),
            Map.entry("quorum", ""),
            Map.entry("platform", "net settings env spi files"),
            Map.entry("net", "env tls api spi"),
            Map.entry("tls", "files"),
            Map.entry("files", ""),
            Map.entry("wal", "env invariant wire spi files"),
            Map.entry("env", "spi future"),
            Map.entry("future", ""),
            Map.entry("invariant", ""),
            Map.entry("wire", ""),
            Map.entry("spi", ""),
            Map.entry("api", ""));

    private static final String[] SIMULATED = Arrays.stream((RUNTIME + " wal " + CORES).split(" "))
            .map(layer -> "io.hedgerow.internal." + layer + "..")
            .toArray(String[]::new);

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        List<String> violations = new ArrayList<>();
        for (JavaClass type : CLASSES) {
            String layer = layerOf(type);
            assertThat(MAY_USE).containsKey(layer);
            List<String> allowed = List.of((layer + " " + MAY_USE.get(layer)).split(" "));
            for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
                JavaClass target = dependency.getTargetClass().getBaseComponentType();
                if (target.getName().startsWith("io.hedgerow.") && !allowed.contains(layerOf(target)))
                    violations.add(dependency.getDescription());
            }
        }
        assertThat(CLASSES.stream().map(LayersTest::layerOf)).contains("group", "quepaxa", "builder", "cli");
        assertThat(violations).isEmpty();
    }

    @Test
    void noPackagesFormACycle() {
        slices().assignedFrom(slicesOf(JavaClass::getPackageName, "io.hedgerow"))
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void noInternalClassesFormACycle() {
        slices().assignedFrom(slicesOf(LayersTest::unitOf, "io.hedgerow.internal."))
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void noPackageHasMoreThanThirtyClasses() {
        Map<String, Long> sizes = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(type -> !type.getPackageName().endsWith(".proto")) // generated from etcd's API
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));
        assertThat(sizes)
                .isNotEmpty()
                .allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(30));
    }

    @Test
    void theApiUsesOnlyTheJdk() {
        noClasses()
                .that()
                .resideInAnyPackage("io.hedgerow.api", "io.hedgerow.spi")
                .should()
                .dependOnClassesThat()
                .resideOutsideOfPackages("java..", "org.jspecify..", "io.hedgerow.api", "io.hedgerow.spi")
                .check(CLASSES);
    }

    @Test
    void whatTheSimulatorRunsTakesTimeRandomnessThreadsAndFilesFromOutside() {
        noClasses()
                .that()
                .resideInAnyPackage(SIMULATED)
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Math.class, "random")
                .orShould()
                .callMethodWhere(describe(
                        "reads the time of day",
                        call -> call.getTargetOwner().getPackageName().equals("java.time")
                                && call.getName().equals("now")))
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.lang\\.Thread|java\\.util\\.Random|.*(ThreadLocal|Secure)Random|java\\.time\\.(InstantSource|Clock)"
                                + "|java\\.nio\\.file\\.Files|java\\.nio\\.channels\\..*|java\\.net\\..*|io\\.netty\\..*")
                .check(CLASSES);
    }

    @Test
    void nothingDeserializesObjectsAndOnlyTheCommandLineExits() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName("java.io.ObjectInputStream")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("io.hedgerow.cli..")
                .should()
                .callMethod(System.class, "exit", int.class)
                .check(CLASSES);
    }

    /** A class counts as one with those nested in it, and a sealed type as one with its cases. */
    private static String unitOf(JavaClass type) {
        if (type.getEnclosingClass().isPresent())
            return unitOf(type.getEnclosingClass().get());
        return Stream.concat(type.getRawSuperclass().stream(), type.getRawInterfaces().stream())
                .filter(parent -> parent.getName().startsWith("io.hedgerow.")
                        && parent.reflect().isSealed())
                .findFirst()
                .map(LayersTest::unitOf)
                .orElse(type.getName());
    }

    private static SliceAssignment slicesOf(Function<JavaClass, String> name, String within) {
        return new SliceAssignment() {
            @Override
            public SliceIdentifier getIdentifierOf(JavaClass type) {
                JavaClass base = type.getBaseComponentType();
                return base.getName().startsWith(within)
                        ? SliceIdentifier.of(name.apply(base))
                        : SliceIdentifier.ignore();
            }

            @Override
            public String getDescription() {
                return "the parts of " + within;
            }
        };
    }

    private static String layerOf(JavaClass type) {
        String[] parts = type.getPackageName().replace(".internal.", ".").split("\\.");
        return parts.length == 2 ? "builder" : parts[2];
    }
}
