package io.hedgerow.compatibility;

import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.AccessTarget.FieldAccessTarget;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The classes and members of other libraries that some compiled code refers to. The JVM looks for each only when it is
 * first used, so running a program would not find what is missing on a rare path.
 */
final class Linkage {
    /** A member is written as its type, its name and, unless it is a field, its parameters. */
    private record Reference(String owner, String member) {}

    private final Set<String> classes;
    private final Set<Reference> members;

    Linkage(JavaClasses code) {
        classes = code.stream()
                .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                .map(Dependency::getTargetClass)
                .map(JavaClass::getBaseComponentType)
                .filter(Linkage::isForeign)
                .map(JavaClass::getName)
                .collect(Collectors.toSet());
        members = code.stream()
                .flatMap(each -> each.getAccessesFromSelf().stream())
                .map(JavaAccess::getTarget)
                .filter(target -> mayHaveForeignMembers(target.getOwner()))
                .map(target -> new Reference(target.getOwner().getName(), describe(target)))
                .collect(Collectors.toSet());
    }

    Set<String> classes() {
        return classes;
    }

    Set<String> missingFrom(List<Path> classPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : classPath) urls.add(entry.toUri().toURL());
        Set<String> missing = new TreeSet<>();
        try (URLClassLoader loader =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (String name : classes) {
                if (loader.findResource(name.replace('.', '/') + ".class") == null) missing.add(name);
            }
            for (Reference reference : members) {
                if (!isPresent(reference, loader)) missing.add(reference.owner() + ": " + reference.member());
            }
        }
        return missing;
    }

    private static boolean isPresent(Reference reference, ClassLoader loader) {
        try {
            Class<?> owner = Class.forName(reference.owner(), false, loader);
            return Stream.concat(constructorsOf(owner), membersOf(owner)).anyMatch(reference.member()::equals)
                    || membersOf(Object.class).anyMatch(reference.member()::equals);
        } catch (ClassNotFoundException | NoClassDefFoundError absent) {
            return false;
        }
    }

    private static Stream<String> constructorsOf(Class<?> type) {
        return Stream.of(type.getDeclaredConstructors()).map(each -> "void <init>" + namesOf(each.getParameterTypes()));
    }

    /** Its fields and methods, with those that it inherits. */
    private static Stream<String> membersOf(Class<?> type) {
        Stream<String> fields =
                Stream.of(type.getDeclaredFields()).map(each -> each.getType().getName() + " " + each.getName());
        Stream<String> methods = Stream.of(type.getDeclaredMethods())
                .map(each -> each.getReturnType().getName() + " " + each.getName() + namesOf(each.getParameterTypes()));
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.concat(fields, methods), parents.flatMap(Linkage::membersOf));
    }

    private static List<String> namesOf(Class<?>[] types) {
        return Stream.of(types).map(Class::getName).toList();
    }

    private static String describe(AccessTarget target) {
        if (target instanceof CodeUnitAccessTarget code) {
            List<String> parameters =
                    code.getRawParameterTypes().stream().map(JavaClass::getName).toList();
            return code.getRawReturnType().getName() + " " + code.getName() + parameters;
        }
        return ((FieldAccessTarget) target).getRawType().getName() + " " + target.getName();
    }

    private static boolean mayHaveForeignMembers(JavaClass type) {
        return !type.isArray()
                && (isForeign(type) || type.getAllRawSuperclasses().stream().anyMatch(Linkage::isForeign));
    }

    private static boolean isForeign(JavaClass type) {
        return !type.isPrimitive() && !type.getName().matches("(javax?|jdk|io\\.hedgerow)\\..*");
    }
}
