package io.github.headgate.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The responses of five model APIs, for an answer whose every output token is the word "the". */
public enum ModelFormat {
    OPENAI_CHAT("/v1/chat/completions", "text/event-stream"),
    OPENAI_RESPONSES("/v1/responses", "text/event-stream"),
    ANTHROPIC("/v1/messages", "text/event-stream"),
    GEMINI("/v1beta/models/m:generateContent", "text/event-stream"),
    OLLAMA("/api/chat", "application/x-ndjson");

    private static final String WORD = " the";

    public final String path;
    public final String streamType;

    ModelFormat(String path, String streamType) {
        this.path = path;
        this.streamType = streamType;
    }

    /** Ollama does not report cached tokens. */
    public String whole(long input, long cached, int output) {
        String text = WORD.repeat(output);
        String usage = usage(input, cached, output);
        return json(
                switch (this) {
                    case OPENAI_CHAT ->
                        "{'id':'c1','object':'chat.completion','created':1,'model':'m','choices':[{'index':0,'message':{'role':'assistant','content':'"
                                + text + "'},'finish_reason':'stop'}]," + usage + "}";
                    case OPENAI_RESPONSES ->
                        "{'id':'r1','object':'response','status':'completed','error':null,'output':[{'type':'message','id':'m1','role':'assistant','content':[{'type':'output_text','text':'"
                                + text + "'}]}]," + usage + "}";
                    case ANTHROPIC ->
                        "{'id':'m1','type':'message','role':'assistant','model':'m','content':[{'type':'text','text':'"
                                + text
                                + "'},{'type':'tool_use','id':'t1','name':'f','input':{'usage':{'input_tokens':7}}}],'stop_reason':'end_turn',"
                                + usage + "}";
                    case GEMINI ->
                        "{'candidates':[{'content':{'parts':[{'text':'" + text
                                + "'}],'role':'model'},'finishReason':'STOP'}]," + usage + "}";
                    case OLLAMA ->
                        "{'model':'m','message':{'role':'assistant','content':'" + text + "'},'done':true," + usage
                                + "}";
                });
    }

    /** The first item is what comes before any text, the last is what comes after it, and each other has one token. */
    public List<String> stream(long input, long cached, int output) {
        List<String> events = new ArrayList<>(List.of(json(opening(input, cached))));
        events.addAll(Collections.nCopies(output, json(delta())));
        events.add(json(closing(input, cached, output)));
        return events;
    }

    private String usage(long input, long cached, int output) {
        return switch (this) {
            case OPENAI_CHAT ->
                "'usage':{'prompt_tokens':%d,'completion_tokens':%d,'total_tokens':%d,'prompt_tokens_details':{'cached_tokens':%d}}"
                        .formatted(input, output, input + output, cached);
            case OPENAI_RESPONSES ->
                "'usage':{'input_tokens':%d,'input_tokens_details':{'cached_tokens':%d},'output_tokens':%d,'total_tokens':%d}"
                        .formatted(input, cached, output, input + output);
            case ANTHROPIC ->
                "'usage':{'input_tokens':%d,'cache_creation_input_tokens':%d,'cache_read_input_tokens':%d,'output_tokens':%d}"
                        .formatted(input - cached - cached / 2, cached / 2, cached, output);
            case GEMINI ->
                "'usageMetadata':{'promptTokenCount':%d,'cachedContentTokenCount':%d,'candidatesTokenCount':%d,'thoughtsTokenCount':%d}"
                        .formatted(input, cached, output - output / 3, output / 3);
            case OLLAMA -> "'prompt_eval_count':%d,'eval_count':%d".formatted(input, output);
        };
    }

    private String opening(long input, long cached) {
        return switch (this) {
            case OPENAI_CHAT ->
                chunk("[{'index':0,'delta':{'role':'assistant','content':''},'finish_reason':null}],'usage':null");
            case OPENAI_RESPONSES ->
                event(
                        "response.created",
                        "'response':{'id':'r1','status':'in_progress','error':null,'output':[],'usage':null}");
            case ANTHROPIC ->
                event(
                                "message_start",
                                "'message':{'id':'m1','type':'message','role':'assistant','model':'m','content':[],"
                                        + usage(input, cached, 1) + "}")
                        + event("content_block_start", "'index':0,'content_block':{'type':'text','text':''}");
            case GEMINI -> ": a comment\r\n\r\n";
            case OLLAMA -> "{'model':'m','message':{'role':'assistant','content':''},'done':false}\n";
        };
    }

    private String delta() {
        return switch (this) {
            case OPENAI_CHAT ->
                chunk("[{'index':0,'delta':{'content':'" + WORD
                        + "'},'finish_reason':null}],'usage':null,'obfuscation':'Zq3xPadding9Lk'");
            case OPENAI_RESPONSES ->
                event(
                        "response.output_text.delta",
                        "'item_id':'m1','output_index':0,'content_index':0,'delta':'" + WORD + "'");
            case ANTHROPIC ->
                event("content_block_delta", "'index':0,'delta':{'type':'text_delta','text':'" + WORD + "'}");
            case GEMINI ->
                "data: {'candidates':[{'content':{'parts':[{'text':'" + WORD + "'}],'role':'model'}}]}\r\n\r\n";
            case OLLAMA -> "{'model':'m','message':{'role':'assistant','content':'" + WORD + "'},'done':false}\n";
        };
    }

    private String closing(long input, long cached, int output) {
        String usage = usage(input, cached, output);
        return switch (this) {
            case OPENAI_CHAT ->
                chunk("[{'index':0,'delta':{},'finish_reason':'stop'}],'usage':null") + chunk("[]," + usage)
                        + "data: [DONE]\n\n";
            case OPENAI_RESPONSES ->
                event("response.output_text.done", "'text':'" + WORD.repeat(output) + "'")
                        + event("response.completed", "'response':" + whole(input, cached, output));
            case ANTHROPIC ->
                event("content_block_stop", "'index':0")
                        + event(
                                "message_delta",
                                "'delta':{'stop_reason':'end_turn'},'usage':{'output_tokens':" + output + "}")
                        + event("message_stop", "'index':0");
            case GEMINI -> "data: {'candidates':[{'finishReason':'STOP'}]," + usage + "}\r\n\r\n";
            case OLLAMA -> "{'model':'m','message':{'role':'assistant','content':''},'done':true," + usage + "}\n";
        };
    }

    private static String chunk(String choicesAndMore) {
        return "data: {'id':'c1','object':'chat.completion.chunk','created':1,'model':'m','choices':" + choicesAndMore
                + "}\n\n";
    }

    private static String event(String type, String fields) {
        return "event: " + type + "\ndata: {'type':'" + type + "'," + fields + "}\n\n";
    }

    /** Single quotes keep the texts above readable. */
    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
