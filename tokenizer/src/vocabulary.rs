//! The vocabulary files of checkpoints that have no `tokenizer.json`.

use serde::Deserialize;
use tokenizers::models::bpe::{BPE, Vocab};
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{Result, Tokenizer};

/// The texts of the files.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Vocabulary {
    /// `vocab.txt`, which has a token on each line.
    WordPiece { tokens: String, unknown: String },
    /// `vocab.json` and `merges.txt`.
    BytePairs { tokens: String, merges: String },
}

impl Vocabulary {
    /// A tokenizer with this model and no other part.
    pub fn tokenizer(self) -> Result<Tokenizer> {
        Ok(match self {
            Self::WordPiece { tokens, unknown } => {
                let ids: Vocab = tokens.lines().map(String::from).zip(0..).collect();
                if !ids.contains_key(&unknown) {
                    return Err(format!("it lacks the token {unknown}").into());
                }
                Tokenizer::new(WordPiece::builder().vocab(ids).unk_token(unknown).build()?)
            }
            Self::BytePairs { tokens, merges } => {
                let pair = |line: &str| match line.split_once(' ') {
                    Some((left, right)) => Ok((left.to_owned(), right.to_owned())),
                    None => Err(format!("the merge {line:?} is not two tokens")),
                };
                let is_merge = |line: &&str| !line.is_empty() && !line.starts_with("#version");
                let pairs = merges.lines().filter(is_merge).map(pair);
                let pairs = pairs.collect::<std::result::Result<_, _>>()?;
                let ids: Vocab = serde_json::from_str(&tokens)?;
                Tokenizer::new(BPE::builder().vocab_and_merges(ids, pairs).build()?)
            }
        })
    }
}
