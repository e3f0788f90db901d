package io.github.headgate.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Finds the methods of libraries that Headgate calls and this Spring Boot line lacks, also where no test goes. */
final class Linkage extends MethodVisitor {

    private static final List<String> LIBRARIES =
            List.of("org/springframework/", "reactor/", "io/netty/", "io/lettuce/", "io/micrometer/");

    final Set<String> found = new TreeSet<>();
    final Set<String> missing = new TreeSet<>();

    Linkage() throws IOException {
        super(SpringAsmInfo.ASM_VERSION);
        ClassVisitor methods = new ClassVisitor(api) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                return Linkage.this;
            }
        };
        for (Resource file :
                new PathMatchingResourcePatternResolver().getResources("classpath*:io/github/headgate/**/*.class")) {
            // These need a servlet container, which server-tests has on each line, or Micrometer Tracing.
            if (file.getURL().getPath().matches("(?i).*/headgate/.*(servlet|mvc|TraceIds).*")) {
                continue;
            }
            try (InputStream bytes = file.getInputStream()) {
                new ClassReader(bytes).accept(methods, ClassReader.SKIP_DEBUG);
            }
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        check(owner, name, descriptor);
    }

    /** A method reference names the class that declares the method, which may be a new superclass. */
    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        for (Object argument : arguments) {
            if (argument instanceof Handle method) {
                check(method.getOwner(), method.getName(), method.getDesc());
            }
        }
    }

    private void check(String owner, String name, String descriptor) {
        if (LIBRARIES.stream().anyMatch(owner::startsWith)) {
            (exists(owner, name, descriptor) ? found : missing).add(owner + "." + name + descriptor);
        }
    }

    private static boolean exists(String owner, String name, String descriptor) {
        try {
            Class<?> type = Class.forName(owner.replace('/', '.'), false, Linkage.class.getClassLoader());
            if (name.equals("<init>")) {
                return Stream.of(type.getDeclaredConstructors())
                        .map(Type::getConstructorDescriptor)
                        .anyMatch(descriptor::equals);
            }
            return Stream.concat(
                            Stream.of(type.getMethods()),
                            ancestry(type).flatMap(each -> Stream.of(each.getDeclaredMethods())))
                    .anyMatch(method -> method.getName().equals(name)
                            && Type.getMethodDescriptor(method).equals(descriptor));
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    private static Stream<Class<?>> ancestry(Class<?> type) {
        return Stream.concat(
                Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass), Stream.of(Object.class));
    }
}
