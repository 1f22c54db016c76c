//! Tensor files, layers and optimisers as a Rust program has them, held to what `make.py` recorded.

use std::io::Cursor;

use lockstep::files::{self, Format, Tensors};
use lockstep::nn::{
    self, BatchNorm, Conv1d, Embedding, GroupNorm, LayerNorm, Linear, MultiheadAttention, RmsNorm,
    Weights,
};
use lockstep::{
    Adadelta, Adagrad, AdagradOptions, AdamOptions, Adamax, AdamaxOptions, AmsGrad, Attention,
    Conv, DType, Device, Generator, NAdam, Optimizer, RAdam, RmsProp, RmsPropOptions, Sgd,
    SgdOptions, Tensor,
};

use crate::support::{Outcome, Test};

pub fn tests() -> Vec<Test> {
    tests![
        new_layers_start_and_train_as_in_pytorch,
        loaded_layers_give_what_pytorch_does,
        weights_that_do_not_fit_are_named,
        optimisers_step_as_in_pytorch,
        every_format_is_read_back,
        a_checkpoint_is_read_by_name_or_refused_by_name,
    ]
}

struct Model {
    words: Embedding,
    norms: (LayerNorm, RmsNorm),
    attention: MultiheadAttention,
    filter: Conv1d,
    batch: BatchNorm,
    group: GroupNorm,
    head: Linear,
}

impl Model {
    fn new(weights: &Weights) -> nn::Result<Self> {
        let (norms, options) = (weights.at("norms"), Conv::default().padding([1]).groups(2));
        Ok(Self {
            words: Embedding::new(&weights.at("words"), 7, 8)?,
            norms: (
                LayerNorm::new(&norms.at(0), 8, 1e-5)?,
                RmsNorm::new(&norms.at(1), 8, 1e-5)?,
            ),
            attention: MultiheadAttention::new(&weights.at("attention"), 8, 2)?,
            filter: Conv1d::new(&weights.at("filter"), 8, 4, [3], options)?,
            batch: BatchNorm::new(&weights.at("batch"), 4, 1e-5)?,
            group: GroupNorm::new(&weights.at("group"), 2, 4, 1e-5)?,
            head: Linear::without_bias(&weights.at("head"), 3, 2)?,
        })
    }

    fn forward(&self, training: bool) -> lockstep::Result<Tensor> {
        let tokens = Tensor::from_vec(vec![1_i64, 5, 2, 6, 0, 3], [2, 3], &Device::cpu())?;
        let x = self.words.forward(&tokens)?;
        let queries = self.norms.0.forward(&x)?;
        let context = self.norms.1.forward(&x.narrow(1, 1, 2)?)?;
        let x = x.add((self.attention).forward(&queries, &context, &Attention::default())?)?;
        let x = self.filter.forward(&x.transpose(1, 2)?)?;
        let x = self.batch.forward(&x, training)?.tanh()?;
        self.head.forward(&self.group.forward(&x)?)
    }
}

/// PyTorch's tensors whose names start with `prefix`, without it.
fn recorded(prefix: &str) -> Outcome<Tensors> {
    let all = files::load("tests/library/pytorch.safetensors", &Device::cpu())?.into_iter();
    Ok(Tensors::from_iter(all.filter_map(|(name, tensor)| {
        Some((name.strip_prefix(prefix)?.into(), tensor))
    })))
}

fn assert_close(name: &str, got: &Tensor, wanted: &Tensor) -> Outcome {
    assert_eq!((got.shape(), got.dtype()), (wanted.shape(), wanted.dtype()));
    let [got, wanted] = [got, wanted].map(|it| it.to_dtype(DType::F64)?.to_vec_blocking::<f64>());
    for (got, wanted) in got?.into_iter().zip(wanted?) {
        let is_close = (got - wanted).abs() <= 1e-6 + 1e-4 * wanted.abs();
        assert!(is_close, "{name} has {got} for {wanted}");
    }
    Ok(())
}

fn assert_alike(got: &Tensors, wanted: &Tensors) -> Outcome {
    assert_eq!(Vec::from_iter(got.keys()), Vec::from_iter(wanted.keys()));
    (got.iter()).try_for_each(|(name, tensor)| assert_close(name, tensor, &wanted[name]))
}

fn new_layers_start_and_train_as_in_pytorch() -> Outcome {
    let drawn = Weights::random(Generator::new(0), &Device::cpu());
    for weights in [drawn, Weights::new(recorded("first.")?).trainable()] {
        let model = Model::new(&weights)?;
        assert_alike(&weights.tensors(), &recorded("first.")?)?;
        let mut sgd = Sgd::new(
            weights.parameters(),
            SgdOptions::default().learning_rate(0.1),
        );
        for _ in 0..2 {
            sgd.zero_grad()?;
            model.forward(true)?.sin()?.mean(..)?.backward()?;
            sgd.step()?;
        }
        assert_alike(&weights.tensors(), &recorded("trained.")?)?;
    }
    Ok(())
}

fn loaded_layers_give_what_pytorch_does() -> Outcome {
    let all = recorded("")?;
    let weights = Weights::new(all.clone()).at("trained");
    let output = Model::new(&weights)?.forward(false)?;
    weights.expect_all_used()?;
    assert!(!output.requires_grad());
    assert_close("output", &output, &all["output"])
}

fn weights_that_do_not_fit_are_named() -> Outcome {
    let weights = Weights::new(recorded("first.")?);
    let refusal = |name, inputs| Linear::without_bias(&weights.at(name), inputs, 2).unwrap_err();
    assert_eq!(
        refusal("head", 4).to_string(),
        r#""head.weight" has the shape [2, 3], and the layer needs [2, 4]"#
    );
    let missing = r#"no tensor "model.head.weight"; the nearest names are ["head.weight", "#;
    assert!(refusal("model.head", 3).to_string().contains(missing));
    assert_eq!(
        weights
            .at("group")
            .expect_all_used()
            .unwrap_err()
            .to_string(),
        r#"no layer uses the tensors ["group.bias", "group.weight"]"#
    );
    assert!(MultiheadAttention::new(&weights.at("attention"), 8, 0).is_err());
    Ok(())
}

fn optimisers_step_as_in_pytorch() -> Outcome {
    fn check<O: Optimizer, S>(name: &str, new: fn([Tensor; 1], S) -> O, options: S) -> Outcome {
        let start = Tensor::from_vec(vec![0.01_f32, -0.2, 0.3], [3], &Device::cpu())?;
        let x = start.copy()?.with_grad()?;
        let mut optimizer = new([x.clone()], options);
        for _ in 0..8 {
            optimizer.zero_grad()?;
            x.sub(1.0)?.square()?.sum(..)?.backward()?;
            optimizer.step()?;
        }
        assert_close(name, &x.sub(&start)?, &recorded("")?[name])
    }
    check("adadelta", Adadelta::new, Default::default())?;
    check(
        "adagrad",
        Adagrad::new,
        AdagradOptions::default().lr_decay(0.1),
    )?;
    check(
        "adamax",
        Adamax::new,
        AdamaxOptions::default().weight_decay(0.5),
    )?;
    let hasty = AdamOptions::adamw().learning_rate(0.5).betas((0.5, 0.5));
    check("amsgrad", AmsGrad::new, hasty)?;
    check("nadam", NAdam::new, Default::default())?;
    check("radam", RAdam::new, Default::default())?;
    let centered = RmsPropOptions::default().momentum(0.5).centered(true);
    check("rmsprop", RmsProp::new, centered)
}

fn every_format_is_read_back() -> Outcome {
    let (tensors, folder) = (recorded("trained.words")?, tempfile::tempdir()?);
    let tensors = Tensors::from([("a.b".into(), tensors[".weight"].transpose(0, 1)?)]);
    for extension in ["safetensors", "pt", "npz", "t7"] {
        let path = folder.path().join(format!("model.{extension}"));
        files::save_blocking(&path, &tensors)?;
        assert_alike(&files::load(&path, &Device::cpu())?, &tensors)?;
    }
    let mut bytes = Vec::new();
    pollster::block_on(files::write(&mut bytes, &tensors, Format::Npy))?;
    let array = &files::read(Cursor::new(bytes), &Device::cpu())?["tensor"];
    assert_close("the array", array, &tensors["a.b"])?;

    let unknown = files::save_blocking(folder.path().join("model.txt"), &tensors);
    assert!(unknown.unwrap_err().to_string().contains("must end in"));
    let absent = files::load("absent.pt", &Device::cpu()).unwrap_err();
    assert!(absent.to_string().starts_with("absent.pt: "));
    Ok(())
}

fn a_checkpoint_is_read_by_name_or_refused_by_name() -> Outcome {
    let load = |name| files::load(format!("formats/tests/fixtures/{name}"), &Device::cpu());
    assert_eq!(
        Vec::from_iter(load("module.pt")?.keys()),
        ["model.layers.1.weight", "model.steps"]
    );
    let refusal = load("unusual.pt").unwrap_err().to_string();
    assert!(refusal.contains("the element type complex"), "{refusal}");
    Ok(())
}
