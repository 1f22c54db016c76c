//! A tokenizer as llama.cpp keeps it: its tokens, and the name of one of the ways it knows to cut text.

use std::collections::HashMap;
use std::path::Path;

use lockstep_formats::Field;
use serde_json::Value as Json;

use super::{Metadata, json, text};

/// llama.cpp's types of token.
const NORMAL: i64 = 1;
const UNKNOWN: i64 = 2;
const CONTROL: i64 = 3;
const USER_DEFINED: i64 = 4;
const UNUSED: i64 = 5;
const BYTE: i64 = 6;

/// The pattern by which Llama 3 and Qwen cut text, before and after what it says of digits.
const WORDS: [&str; 2] = [
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}",
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
];

/// `count` is the number of rows in the model's embedding.
pub(super) fn metadata(folder: &Path, config: &Json, count: usize) -> Result<Metadata, String> {
    let tokenizer = json(folder, "tokenizer.json")?.ok_or("it has no tokenizer.json")?;
    let settings = json(folder, "tokenizer_config.json")?.unwrap_or_default();
    let model = &tokenizer["model"];
    let tokens = tokens(&tokenizer, count)?;
    let merges = Vec::from_iter(
        list(&model["merges"])
            .iter()
            .filter_map(|merge| match merge {
                Json::String(pair) => pair.split_once(' '),
                pair => pair[0].as_str().zip(pair[1].as_str()),
            }),
    );
    let word = |word: &str| Field::Text(word.into());
    let all = |field: fn(&(String, i64)) -> Field| Field::List(tokens.iter().map(field).collect());
    let mut fields = vec![
        ("tokens", all(|token| Field::Text(token.0.clone()))),
        ("token_type", all(|token| Field::Int(token.1))),
    ];
    if model["byte_fallback"] == true {
        // SentencePiece makes the best token first, where tokenizers makes the earliest merge.
        let ranks = merges.iter().enumerate().rev();
        let ranks: HashMap<_, _> = ranks
            .map(|(rank, pair)| ([pair.0, pair.1].concat(), rank))
            .collect();
        let score = |(token, _): &(String, i64)| {
            Field::Float(-(*ranks.get(token).unwrap_or(&merges.len()) as f64))
        };
        let has_prefix = steps(&tokenizer["normalizer"])
            .iter()
            .any(|it| it["type"] == "Prepend")
            || matches!(
                tokenizer["pre_tokenizer"]["prepend_scheme"].as_str(),
                Some("first" | "always")
            );
        fields.extend([
            ("model", word("llama")),
            ("pre", word("default")),
            ("scores", Field::List(tokens.iter().map(score).collect())),
            ("add_space_prefix", Field::Bool(has_prefix)),
        ]);
    } else {
        let merges = merges
            .iter()
            .map(|(left, right)| Field::Text(format!("{left} {right}")));
        fields.extend([
            ("model", word("gpt2")),
            ("pre", word(pre_tokenizer(&tokenizer["pre_tokenizer"])?)),
            ("merges", Field::List(merges.collect())),
        ]);
    }

    for (key, role) in [
        ("bos_token_id", "bos"),
        ("eos_token_id", "eos"),
        ("unknown_token_id", "unk"),
        ("padding_token_id", "pad"),
    ] {
        let named = &settings[format!("{role}_token")];
        let named = named.as_str().or(named["content"].as_str());
        let found = tokens.iter().position(|token| Some(&*token.0) == named);
        let id = found
            .map(|id| id as i64)
            .or(config[format!("{role}_token_id")].as_i64());
        fields.extend(
            id.filter(|id| (0..count as i64).contains(id))
                .map(|id| (key, Field::Int(id))),
        );
    }
    let template = steps(&tokenizer["post_processor"])
        .iter()
        .flat_map(|it| list(&it["single"]));
    let is_special = Vec::from_iter(template.map(|piece| piece["SpecialToken"].is_object()));
    fields.push((
        "add_bos_token",
        Field::Bool(is_special.first() == Some(&true)),
    ));
    fields.push((
        "add_eos_token",
        Field::Bool(is_special.last() == Some(&true)),
    ));

    let fields = fields
        .into_iter()
        .map(|(key, field)| (format!("tokenizer.ggml.{key}"), field));
    let chat = text(folder, "chat_template.jinja")?
        .or(settings["chat_template"].as_str().map(String::from));
    let chat = chat.map(|template| ("tokenizer.chat_template".into(), Field::Text(template)));
    Ok(fields.chain(chat).collect())
}

/// The text and the type for each id.
fn tokens(tokenizer: &Json, count: usize) -> Result<Vec<(String, i64)>, String> {
    let model = &tokenizer["model"];
    let vocabulary = model["vocab"]
        .as_object()
        .filter(|_| model["merges"].is_array());
    let vocabulary = vocabulary.ok_or("only a tokenizer by byte-pair encoding converts to GGUF")?;
    let has_bytes = model["byte_fallback"] == true;
    let plain = vocabulary.iter().map(|(token, id)| {
        let is_byte =
            has_bytes && token.len() == 6 && token.starts_with("<0x") && token.ends_with('>');
        (id, token.as_str(), if is_byte { BYTE } else { NORMAL })
    });
    let added = list(&tokenizer["added_tokens"]).iter().map(|token| {
        let kind = match token["special"] == true {
            true if has_bytes && token["content"] == model["unk_token"] => UNKNOWN,
            true => CONTROL,
            false => USER_DEFINED,
        };
        (
            &token["id"],
            token["content"].as_str().unwrap_or_default(),
            kind,
        )
    });
    let mut tokens = Vec::from_iter((0..count).map(|id| (format!("[PAD{id}]"), UNUSED)));
    for (id, token, kind) in plain.chain(added) {
        let place = id.as_u64().and_then(|id| tokens.get_mut(id as usize));
        *place.ok_or(format!("the token {token:?} has no row in the embedding"))? =
            (token.into(), kind);
    }
    Ok(tokens)
}

fn pre_tokenizer(described: &Json) -> Result<&'static str, String> {
    let steps = steps(described);
    let digits = steps.first().and_then(|step| {
        (step["pattern"]["Regex"].as_str()?.strip_prefix(WORDS[0])?).strip_suffix(WORDS[1])
    });
    let kinds = Vec::from_iter(
        steps
            .iter()
            .map(|step| step["type"].as_str().unwrap_or_default()),
    );
    match (&kinds[..], digits) {
        (["ByteLevel"], _) => Ok("gpt-2"),
        (["Digits", "ByteLevel"], _) if steps[0]["individual_digits"] == true => Ok("smollm"),
        (["Split", "ByteLevel"], Some("")) => Ok("qwen2"),
        (["Split", "ByteLevel"], Some("{1,3}")) => Ok("llama-bpe"),
        _ => Err(
            "its tokenizer cuts text in another way than GPT-2's, SmolLM's, Llama 3's or Qwen's"
                .into(),
        ),
    }
}

/// Those of a sequence, or the one that it is.
fn steps(described: &Json) -> &[Json] {
    let lists = ["normalizers", "pretokenizers", "processors"].map(|key| described[key].as_array());
    (lists.into_iter().flatten().next()).map_or(std::slice::from_ref(described), Vec::as_slice)
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}
