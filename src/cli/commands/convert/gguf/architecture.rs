//! What llama.cpp calls a model's settings and weights.

use std::f64::consts::TAU;

use lockstep::Shape;
use lockstep_formats::{Entry, Field};
use serde_json::Value as Json;

use super::Metadata;

/// The modules of a layer that every model has, in transformers and in llama.cpp,
const LAYER: [(&str, &str); 9] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];
/// and those of Qwen 3 alone.
const HEAD_NORMS: [(&str, &str); 2] = [
    ("self_attn.q_norm", "attn_q_norm"),
    ("self_attn.k_norm", "attn_k_norm"),
];

pub(super) struct Architecture<'a> {
    name: &'static str,
    config: &'a Json,
    layers: usize,
    heads: usize,
    key_heads: usize,
    head_dim: usize,
}

impl<'a> Architecture<'a> {
    pub fn of(config: &'a Json) -> Result<Self, String> {
        let name = match config["model_type"].as_str().unwrap_or("unknown") {
            "llama" | "mistral" => "llama",
            "qwen2" => "qwen2",
            "qwen3" => "qwen3",
            other => {
                return Err(format!(
                    "its model type is {other}, and only llama, mistral, qwen2 and qwen3 convert to GGUF"
                ));
            }
        };
        if let Some(other) = config["hidden_act"].as_str().filter(|&it| it != "silu") {
            return Err(format!("llama.cpp's {name} has no activation {other}"));
        }
        let heads = size(config, "num_attention_heads")?;
        Ok(Self {
            name,
            config,
            layers: size(config, "num_hidden_layers")?,
            heads,
            key_heads: size(config, "num_key_value_heads").unwrap_or(heads),
            head_dim: size(config, "head_dim")
                .or(size(config, "hidden_size").map(|it| it / heads))?,
        })
    }

    pub fn metadata(&self, tokens: usize) -> Result<Metadata, String> {
        let count = |count: usize| Field::Int(count as i64);
        let own = |key: &str| size(self.config, key).map(count);
        let mut context = size(self.config, "max_position_embeddings")?;
        // llama.cpp has no sliding window for these, and within its width there is no difference.
        if self.config["model_type"] == "mistral" || self.config["use_sliding_window"] == true {
            context = context.min(size(self.config, "sliding_window").unwrap_or(context));
        }
        let epsilon = self.config["rms_norm_eps"].as_f64().unwrap_or(1e-6);
        let fields = [
            ("block_count", count(self.layers)),
            ("context_length", count(context)),
            ("embedding_length", own("hidden_size")?),
            ("feed_forward_length", own("intermediate_size")?),
            ("vocab_size", count(tokens)),
            ("attention.head_count", count(self.heads)),
            ("attention.head_count_kv", count(self.key_heads)),
            ("attention.key_length", count(self.head_dim)),
            ("attention.value_length", count(self.head_dim)),
            ("attention.layer_norm_rms_epsilon", Field::Float(epsilon)),
            ("rope.dimension_count", count(self.head_dim)),
            ("rope.freq_base", Field::Float(self.theta())),
        ];
        let fields = fields.map(|(key, field)| (format!("{}.{key}", self.name), field));
        let name = ("general.architecture".into(), Field::Text(self.name.into()));
        Ok([name].into_iter().chain(fields).collect())
    }

    /// `None` for what llama.cpp works out for itself.
    pub fn tensor_name(&self, name: &str) -> Result<Option<String>, String> {
        let is_tied = self.config["tie_word_embeddings"] == true;
        let in_layer = || {
            let (layer, rest) = name.strip_prefix("model.layers.")?.split_once('.')?;
            let (module, kind) = rest.rsplit_once('.')?;
            let (_, own) = LAYER.iter().chain(&HEAD_NORMS).find(|it| it.0 == module)?;
            Some(format!("blk.{layer}.{own}.{kind}"))
        };
        Ok(Some(match name {
            "lm_head.weight" if is_tied => return Ok(None),
            _ if name.ends_with(".rotary_emb.inv_freq") => return Ok(None),
            "lm_head.weight" => "output.weight".into(),
            "model.embed_tokens.weight" => "token_embd.weight".into(),
            "model.norm.weight" => "output_norm.weight".into(),
            _ => in_layer().ok_or(format!("llama.cpp's {} has no place for {name}", self.name))?,
        }))
    }

    pub fn check_complete(&self, entries: &[Entry]) -> Result<(), String> {
        let in_layers =
            (0..self.layers).flat_map(|layer| LAYER.map(|it| format!("blk.{layer}.{}", it.1)));
        let modules = ["token_embd", "output_norm"]
            .map(String::from)
            .into_iter()
            .chain(in_layers);
        let mut names = modules.map(|module| module + ".weight");
        let missing = names.find(|name| entries.iter().all(|entry| entry.name != *name));
        missing.map_or(Ok(()), |name| Err(format!("it has no weight for {name}")))
    }

    /// llama.cpp's Llama rotates neighbouring features, where transformers pairs a head's two halves.
    pub fn row_order(&self, name: &str, shape: &Shape) -> Result<Option<Vec<usize>>, String> {
        let heads = match name.split('.').nth(2) {
            Some("attn_q") if self.name == "llama" => self.heads,
            Some("attn_k") if self.name == "llama" => self.key_heads,
            _ => return Ok(None),
        };
        let (rows, size) = (heads.saturating_mul(self.head_dim), self.head_dim);
        if shape.first() != Some(&rows) || !size.is_multiple_of(2) {
            return Err(format!(
                "{name} has the shape {shape}, and not {heads} heads of {size}"
            ));
        }
        let source = |row: usize| row / size * size + row % 2 * (size / 2) + row % size / 2;
        Ok(Some((0..rows).map(source).collect()))
    }

    /// What Llama 3 divides each rotary frequency by.
    pub fn rope_factors(&self) -> Result<Option<Vec<f32>>, String> {
        let rope = self.rope();
        match rope["rope_type"].as_str().or(rope["type"].as_str()) {
            None | Some("default") => return Ok(None),
            Some("llama3") if self.name == "llama" => {}
            Some(other) => return Err(format!("its rotary scaling, {other}, cannot be converted")),
        }
        let number = |key: &str| {
            rope[key]
                .as_f64()
                .ok_or(format!("its rotary scaling has no {key}"))
        };
        let (factor, context) = (
            number("factor")?,
            number("original_max_position_embeddings")?,
        );
        let (low, high) = (number("low_freq_factor")?, number("high_freq_factor")?);
        let factors = (0..self.head_dim / 2).map(|pair| {
            let wavelength = TAU * self.theta().powf(2.0 * pair as f64 / self.head_dim as f64);
            let kept = ((context / wavelength - low) / (high - low)).clamp(0.0, 1.0);
            (kept + (1.0 - kept) / factor).recip() as f32
        });
        Ok(Some(factors.collect()))
    }

    /// transformers 5 renamed these.
    fn rope(&self) -> &Json {
        (self.config.get("rope_parameters")).unwrap_or(&self.config["rope_scaling"])
    }

    fn theta(&self) -> f64 {
        let given = [self.rope(), self.config].map(|it| it["rope_theta"].as_f64());
        given[0].or(given[1]).unwrap_or(10_000.0)
    }
}

fn size(config: &Json, key: &str) -> Result<usize, String> {
    let size = config[key]
        .as_u64()
        .filter(|size| (1..1 << 31).contains(size));
    size.map(|size| size as usize)
        .ok_or(format!("its config.json has no usable {key}"))
}
