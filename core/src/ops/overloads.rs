//! Arithmetic operators. Each gives a `Result`, and takes one in place of either tensor, so that
//! `(&a * &b + &c)?` needs a single `?`.

use std::ops;

use crate::ops::arithmetic;
use crate::{Result, Tensor};

macro_rules! operator {
    ($trait:ident::$method:ident => $function:path) => {
        operator!(@tensor $trait::$method => $function, Tensor);
        operator!(@tensor $trait::$method => $function, &Tensor);
    };
    (@tensor $trait:ident::$method:ident => $function:path, $tensor:ty) => {
        operator!(@pair $trait::$method => $function, $tensor, Tensor);
        operator!(@pair $trait::$method => $function, $tensor, &Tensor);
        operator!(@pair $trait::$method => $function, $tensor, f64);
        operator!(@pair $trait::$method => $function, $tensor, i64);
        operator!(@pair $trait::$method => $function, f64, $tensor);
        operator!(@pair $trait::$method => $function, i64, $tensor);

        impl ops::$trait<Result<Tensor>> for $tensor {
            type Output = Result<Tensor>;

            #[track_caller]
            fn $method(self, other: Result<Tensor>) -> Result<Tensor> {
                $function(&self.into(), &other?.into())
            }
        }

        impl ops::$trait<$tensor> for Result<Tensor> {
            type Output = Result<Tensor>;

            #[track_caller]
            fn $method(self, other: $tensor) -> Result<Tensor> {
                $function(&self?.into(), &other.into())
            }
        }
    };
    (@pair $trait:ident::$method:ident => $function:path, $left:ty, $right:ty) => {
        impl ops::$trait<$right> for $left {
            type Output = Result<Tensor>;

            #[track_caller]
            fn $method(self, other: $right) -> Result<Tensor> {
                $function(&self.into(), &other.into())
            }
        }
    };
}

operator!(Add::add => arithmetic::add);
operator!(Sub::sub => arithmetic::sub);
operator!(Mul::mul => arithmetic::mul);
operator!(Div::div => arithmetic::div);
operator!(Rem::rem => arithmetic::remainder);

impl ops::Neg for &Tensor {
    type Output = Result<Tensor>;

    #[track_caller]
    fn neg(self) -> Result<Tensor> {
        Tensor::neg(self)
    }
}

impl ops::Neg for Tensor {
    type Output = Result<Tensor>;

    #[track_caller]
    fn neg(self) -> Result<Tensor> {
        Tensor::neg(&self)
    }
}
