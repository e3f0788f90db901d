package io.github.headgate.redis;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** A Lua script that answers with a list of strings. */
record LuaScript(String text, String sha) {

    static LuaScript of(String text) {
        return new LuaScript(text, RedisScript.of(text).getSha1());
    }

    static LuaScript load(String name) {
        return of(RedisScript.of(new ClassPathResource(name, LuaScript.class)).getScriptAsString());
    }

    /** A server that does not know the script, after a restart, flush or failover, is sent its text. */
    CompletionStage<List<String>> run(RedisConnection connection, String[] keys, String[] arguments) {
        return connection
                .<List<String>>send(commands -> commands.evalsha(sha, ScriptOutputType.MULTI, keys, arguments))
                .exceptionallyCompose(failure -> failure instanceof RedisNoScriptException
                        ? connection.send(commands -> commands.eval(text, ScriptOutputType.MULTI, keys, arguments))
                        : CompletableFuture.failedStage(failure));
    }
}
