package io.hedgerow.typed;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The {@linkplain io.hedgerow.api.StateMachine#version version} of its machine that brought this kind of command or event;
 * 1 if it is absent. Such a command is rejected until every member has that version. A machine's version is the highest
 * that its kinds name.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Since {
    int value();
}
