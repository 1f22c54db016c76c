//! Einstein's summation, as a chain of matrix products from left to right.

use std::collections::BTreeMap;

use crate::{Error, Operation, Result, Shape, Tensor};

/// The name of an axis.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// One that `...` stands for, by its distance from the last of those.
    Unnamed(std::cmp::Reverse<usize>),
    Letter(char),
}

/// A tensor, and a different label for each of its axes.
struct Term {
    tensor: Tensor,
    labels: Vec<Label>,
}

/// The labels of one side of a comma or an arrow. `unnamed` says how many axes `...` stands for,
/// given the number of letters.
fn labels(text: &str, unnamed: impl Fn(usize) -> usize) -> Result<Vec<Label>> {
    let letters = |text: &str| -> Result<Vec<Label>> {
        let letter = |letter: char| match letter.is_ascii_alphabetic() {
            true => Ok(Label::Letter(letter)),
            false => Err(Error::argument(format!(
                "a subscript must be a letter or one '...', not '{letter}'"
            ))),
        };
        text.chars().map(letter).collect()
    };
    let Some((before, after)) = text.split_once("...") else {
        return letters(text);
    };
    let (before, after) = (letters(before)?, letters(after)?);
    let middle = (0..unnamed(before.len() + after.len())).rev();
    let middle = middle.map(|distance| Label::Unnamed(std::cmp::Reverse(distance)));
    Ok(before.into_iter().chain(middle).chain(after).collect())
}

impl Term {
    /// Takes the diagonal wherever a label is repeated.
    fn new(mut tensor: Tensor, mut labels: Vec<Label>) -> Result<Self> {
        let repeat = |labels: &[Label]| {
            let earlier = |at: usize| labels[..at].iter().position(|&own| own == labels[at]);
            (0..labels.len()).find_map(|at| Some((earlier(at)?, at)))
        };
        while let Some((first, second)) = repeat(&labels) {
            if tensor.shape()[first] != tensor.shape()[second] {
                let problem = "axes with one subscript must have one size";
                return Err(Error::shape(problem, &[tensor.shape()]));
            }
            tensor = tensor.diagonal(0, first as isize, second as isize)?;
            let label = labels.remove(second);
            labels.remove(first);
            labels.push(label);
        }
        Ok(Self { tensor, labels })
    }

    fn having(&self, wanted: impl Fn(&Label) -> bool) -> Vec<Label> {
        self.labels.iter().copied().filter(wanted).collect()
    }

    /// Sums over the axes that are not `needed`.
    fn keeping(self, needed: impl Fn(&Label) -> bool) -> Result<Self> {
        let summed = (0..self.labels.len()).filter(|&axis| !needed(&self.labels[axis]));
        let summed: Vec<_> = summed.map(|axis| axis as isize).collect();
        if summed.is_empty() {
            return Ok(self);
        }
        let (tensor, labels) = (self.tensor.sum(&summed[..])?, self.having(needed));
        Ok(Self { tensor, labels })
    }

    fn ordered(&self, order: &[Label]) -> Tensor {
        let axis = |label| self.labels.iter().position(|own| own == label);
        self.tensor
            .permuted(&Vec::from_iter(order.iter().filter_map(axis)))
    }

    /// The product, summed over the axes that are not `needed`.
    fn times(
        self,
        other: Self,
        needed: impl Fn(&Label) -> bool,
        sizes: &BTreeMap<Label, usize>,
    ) -> Result<Self> {
        let left = self.keeping(|label| needed(label) || other.labels.contains(label))?;
        let right = other.keeping(|label| needed(label) || left.labels.contains(label))?;
        let batch = left.having(|label| right.labels.contains(label) && needed(label));
        let inner = left.having(|label| !needed(label));
        let rows = left.having(|label| !right.labels.contains(label));
        let columns = right.having(|label| !left.labels.contains(label));
        let shape = |labels: &[Label]| labels.iter().map(|label| sizes[label]).collect::<Shape>();
        let matrices = |term: &Self, groups: [&[Label]; 3]| {
            let merged = groups.map(|group| shape(group).numel());
            term.ordered(&groups.concat()).reshape(merged)
        };
        let a = matrices(&left, [&batch, &rows, &inner])?;
        let b = matrices(&right, [&batch, &inner, &columns])?;
        let product = match inner.is_empty() {
            true => a.mul(b)?,
            false => a.matmul(&b)?,
        };
        let labels = [batch, rows, columns].concat();
        let tensor = product.reshape(&shape(&labels))?;
        Ok(Self { tensor, labels })
    }
}

impl Tensor {
    /// Multiplies `operands` and sums over the axes that the `equation`'s result does not name.
    ///
    /// ```
    /// use lockstep_core::{DType, Device, Tensor};
    ///
    /// let x = Tensor::ones([5, 2, 3], DType::F32, &Device::cpu())?;
    /// assert_eq!(*Tensor::einsum("bik,bjk->bij", &[&x, &x])?.shape(), [5, 2, 2]);
    /// # Ok::<(), lockstep_core::Error>(())
    /// ```
    #[track_caller]
    pub fn einsum(equation: &str, operands: &[impl AsRef<Self>]) -> Result<Self> {
        let _op = Operation::enter("einsum");
        let equation = equation.replace(' ', "");
        let (inputs, output) = match equation.split_once("->") {
            Some((inputs, output)) => (inputs, Some(output)),
            None => (&equation[..], None),
        };
        let (named, given) = (inputs.split(',').count(), operands.len());
        if named != given {
            let problem = format!("the equation has {named} operands, but {given} were given");
            return Err(Error::argument(problem));
        }
        let (mut terms, mut mentions) = (Vec::new(), Vec::new());
        for (text, operand) in inputs.split(',').zip(operands.iter().map(AsRef::as_ref)) {
            let labels = labels(text, |letters| operand.rank().saturating_sub(letters))?;
            if labels.len() != operand.rank() {
                let problem = format!("'{text}' does not name each axis of its operand");
                return Err(Error::shape(problem, &[operand.shape()]));
            }
            mentions.extend_from_slice(&labels);
            terms.push(Term::new(operand.clone(), labels)?);
        }
        let sizes = broadcast(&mut terms)?;
        let output = result_labels(output, &mentions, &sizes)?;
        let (mut product, mut stored) = (terms.remove(0), output.clone());
        while !terms.is_empty() {
            let factor = terms.remove(0);
            if terms.is_empty() {
                stored = storage_order(&product.labels, &factor.labels, &output);
            }
            let needed = |label: &Label| {
                output.contains(label) || terms.iter().any(|term| term.labels.contains(label))
            };
            product = product.times(factor, needed, &sizes)?;
        }
        let mut product = product.keeping(|label| output.contains(label))?;
        let is_view = operands[0].as_ref().shares_storage(&product.tensor);
        if !is_view {
            let axis = |label| product.labels.iter().position(|own| own == label);
            let order = Vec::from_iter(stored.iter().filter_map(axis));
            product.tensor = product.tensor.in_order(&order);
        }
        Ok(match product.labels == output {
            true => product.tensor,
            false => product.ordered(&output),
        })
    }
}

/// The order in which PyTorch stores the axes of a last product, which decides what views of it
/// there are: batch, rows, columns, unless the result has all its columns first.
fn storage_order(left: &[Label], right: &[Label], output: &[Label]) -> Vec<Label> {
    let mut order = output.to_vec();
    if left
        .iter()
        .any(|it| right.contains(it) && !output.contains(it))
    {
        let last_column = output.iter().rposition(|it| !left.contains(it));
        let first_row = output.iter().position(|it| !right.contains(it));
        let (rows, columns) = if last_column < first_row {
            (right, left)
        } else {
            (left, right)
        };
        order.sort_by_key(|it| (!rows.contains(it), !columns.contains(it)));
    }
    order
}

/// Expands axes of size 1 to the size that their label has elsewhere, and returns every label's.
fn broadcast(terms: &mut [Term]) -> Result<BTreeMap<Label, usize>> {
    let mut sizes = BTreeMap::new();
    for Term { tensor, labels } in &*terms {
        for (&label, &size) in labels.iter().zip(tensor.shape().iter()) {
            let known = sizes.entry(label).or_insert(size);
            if *known == 1 {
                *known = size;
            } else if size != 1 && size != *known {
                let problem = format!("one subscript has the sizes {known} and {size}");
                let shapes = Vec::from_iter(terms.iter().map(|term| term.tensor.shape()));
                return Err(Error::shape(problem, &shapes));
            }
        }
    }
    for Term { tensor, labels } in terms {
        let shape: Shape = labels.iter().map(|label| sizes[label]).collect();
        if shape != *tensor.shape() {
            *tensor = tensor.expand(&shape)?;
        }
    }
    Ok(sizes)
}

/// Those after the arrow. Without one they are `...` and the letters used once, alphabetically.
fn result_labels(
    text: Option<&str>,
    mentions: &[Label],
    sizes: &BTreeMap<Label, usize>,
) -> Result<Vec<Label>> {
    let count = |among: &[Label], label: &Label| among.iter().filter(|&own| own == label).count();
    let is_unnamed = |label: &Label| matches!(label, Label::Unnamed(_));
    let all = || sizes.keys().copied();
    let Some(text) = text else {
        let kept = |label: &Label| is_unnamed(label) || count(mentions, label) == 1;
        return Ok(all().filter(kept).collect());
    };
    let output = labels(text, |_| all().filter(is_unnamed).count())?;
    let is_sound = |label| sizes.contains_key(label) && count(&output, label) == 1;
    if !output.iter().all(is_sound) {
        let problem = format!("each subscript of '{text}' must be an operand's, and appear once");
        return Err(Error::argument(problem));
    }
    Ok(output)
}
