package io.github.headgate.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** A Lua script, and the hash by which Redis knows it. */
record LuaScript(String text, String sha) {

    private static final Pattern INCLUDE = Pattern.compile("--include (\\S+)");

    static LuaScript of(String text) {
        return new LuaScript(text, RedisScript.of(text).getSha1());
    }

    /** Redis has no modules for scripts, so a line {@code --include NAME} stands for that file. */
    static LuaScript load(String name) {
        return of(INCLUDE.matcher(read(name)).replaceAll(line -> Matcher.quoteReplacement(read(line.group(1)))));
    }

    private static String read(String name) {
        return RedisScript.of(new ClassPathResource(name, LuaScript.class)).getScriptAsString();
    }

    /** A server that does not know the script, after a restart, flush or failover, is sent its text. */
    <T> CompletableFuture<T> run(RedisConnection connection, ScriptOutputType type, byte[][] keys, byte[][] arguments) {
        return connection
                .<T>send(commands -> commands.evalsha(sha, type, keys, arguments))
                .exceptionallyCompose(failure -> failure instanceof RedisNoScriptException
                        ? connection.send(commands -> commands.eval(text, type, keys, arguments))
                        : CompletableFuture.failedFuture(failure));
    }

    /** For a script that answers with a list of strings. */
    CompletableFuture<List<String>> run(RedisConnection connection, List<String> keys, List<String> arguments) {
        return this.<List<byte[]>>run(connection, ScriptOutputType.MULTI, encode(keys), encode(arguments))
                .thenApply(reply ->
                        reply.stream().map(line -> new String(line, UTF_8)).toList());
    }

    private static byte[][] encode(List<String> texts) {
        return texts.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
