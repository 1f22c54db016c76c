//! Trains a small network to tell whether a point lies inside the unit circle.
//!
//! `cargo run --example classify` runs it natively. For a browser, run `cargo xtask web`, serve the
//! folder `web`, and open `tests/example.html`.

use lockstep::{Adam, AdamOptions, Backend, DType, Generator, Optimizer, Result, Tensor, hinge};

async fn train() -> Result<()> {
    // A browser's adapter is worth taking even if it is a software one, which `Auto` passes over.
    let in_browser = cfg!(target_arch = "wasm32");
    let backend = if in_browser {
        Backend::WebGpu
    } else {
        Backend::Auto
    };
    let device = lockstep::open(backend).await?;
    say(&format!("on {device}"));

    let mut generator = Generator::new(0);
    let mut randn = |shape: &[usize]| Tensor::randn(shape, DType::F32, &device, &mut generator);
    let points = randn(&[512, 2])?;
    let labels = points.norm(2.0, 1)?.lt(1.0)?.to_dtype(DType::I64)?;

    let hidden = randn(&[16, 2])?.with_grad()?;
    let bias = randn(&[16])?.with_grad()?;
    let output = randn(&[2, 16])?.with_grad()?;
    let scores = || {
        points
            .linear(&hidden, Some(&bias))?
            .tanh()?
            .linear(&output, None)
    };

    let mut adam = Adam::new(
        [&hidden, &bias, &output],
        AdamOptions::default().learning_rate(0.03),
    );
    for step in 0..=100 {
        let loss = hinge(&scores()?, &labels, 1.0, 1)?.mean(..)?;
        adam.zero_grad()?;
        loss.backward()?;
        adam.step()?;
        if step % 20 == 0 {
            // Only a read waits for the device.
            say(&format!(
                "step {step:3} loss {:.4}",
                loss.item::<f32>().await?
            ));
        }
    }

    let right = scores()?.argmax(1)?.eq(&labels)?.to_dtype(DType::F32)?;
    say(&format!(
        "accuracy {:.4}",
        right.mean(..)?.item::<f32>().await?
    ));
    Ok(())
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<()> {
    pollster::block_on(train())
}

#[cfg(target_arch = "wasm32")]
fn main() {
    wasm_bindgen_futures::spawn_local(async {
        if let Err(error) = train().await {
            web_sys::console::error_1(&error.to_string().into());
        }
    });
}

fn say(line: &str) {
    cfg_select! {
        target_arch = "wasm32" => web_sys::console::log_1(&line.into()),
        _ => println!("{line}"),
    }
}
