package io.hedgerow.compatibility;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that a program can rely on in a type, as lines. A change that could break such a program loses a line. */
final class Signatures {
    private static final Pattern MEMBER = Pattern.compile(" has (?:protected )?(?:static )?(\\w+)");

    private Signatures() {}

    static boolean isVisible(Class<?> type) {
        return isVisible(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    static List<String> of(Class<?> type) {
        List<String> facts = new ArrayList<>();
        facts.add("is " + kind(type) + variables(type.getTypeParameters()));
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent -> parent != Object.class)
                .forEach(parent -> facts.add("is a " + parent.getTypeName()));
        if (!Modifier.isFinal(type.getModifiers()) && !type.isSealed() && !type.isEnum()) {
            // One line for them all, so that one more method to implement counts as a break.
            facts.add("may be extended by implementing " + abstractMethods(type));
        }
        Stream.<Member[]>of(type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .forEach(member -> facts.add("has " + modifiers(member) + describe(member)));
        return facts.stream()
                .map(fact -> type.getName() + " " + fact.replaceAll("\\bjava\\.([a-z]+\\.)+", ""))
                .toList();
    }

    /** What a line is about, as a manual would write it: {@code Master.Tenure} or {@code Group.submit}. */
    static String nameOf(String line) {
        String type = line.substring(0, line.indexOf(' '));
        String name = type.substring(type.lastIndexOf('.') + 1).replace('$', '.');
        Matcher member = MEMBER.matcher(line);
        return member.find() ? name + "." + member.group(1) : name;
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static String kind(Class<?> type) {
        if (type.isInterface()) return "interface";
        if (type.isEnum()) return "enum";
        if (type.isRecord()) return "record";
        return Modifier.isAbstract(type.getModifiers()) ? "abstract class" : "class";
    }

    private static List<String> abstractMethods(Class<?> type) {
        return Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(method -> method.getName() + "(" + names(method.getGenericParameterTypes()) + ")")
                .distinct()
                .sorted()
                .toList();
    }

    private static String modifiers(Member member) {
        String shown = Modifier.toString(member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC));
        return shown.isEmpty() ? "" : shown + " ";
    }

    private static String describe(Member member) {
        if (member instanceof Field field) return field.getName() + ": " + names(field.getGenericType());
        Executable call = (Executable) member;
        String head = variables(call.getTypeParameters()) + "(" + names(call.getGenericParameterTypes())
                + (call.isVarArgs() ? "...)" : ")");
        Type[] thrown = call.getGenericExceptionTypes();
        String tail = thrown.length == 0 ? "" : " throws " + names(thrown);
        return call instanceof Method method
                ? method.getName() + head + ": " + names(method.getGenericReturnType()) + tail
                : "new" + head + tail;
    }

    private static String variables(TypeVariable<?>[] variables) {
        return variables.length == 0
                ? ""
                : Stream.of(variables)
                        .map(variable -> variable.getName() + " extends " + names(variable.getBounds()))
                        .collect(Collectors.joining(", ", "<", ">"));
    }

    private static String names(Type... types) {
        return Stream.of(types).map(Type::getTypeName).collect(Collectors.joining(", "));
    }
}
