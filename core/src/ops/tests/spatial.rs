//! Convolution and pooling over one and three axes, patches, and grid sampling.

use crate::{Border, Conv, GridSample, Interpolation, Pool};

cases!(smooth volumes(v, cube, image, kernel) {
    "F.conv3d(image[None], kernel[:, None].repeat(1, 2, 1, 1, 1), v[1:], (2, 1, 2), 1)" => {
        let (weight, options) = (kernel.unsqueeze(1)?, Conv::default().stride([2, 1, 2]));
        let (weight, bias) = (weight.repeat(&[1, 2, 1, 1, 1])?, v.get(1..)?);
        image.unsqueeze(0)?.conv(&weight, Some(&bias), &options.padding([1; 3]))
    };
    "F.conv3d(image, kernel[:, None], None, (1, 2, 1), (2, 0, 1), (2, 2, 1), 2)" => {
        let options = Conv::default().stride([1, 2, 1]).padding([2, 0, 1]).dilation([2, 2, 1]);
        image.conv(&kernel.unsqueeze(1)?, None, &options.groups(2))
    };
    "F.conv_transpose3d(image[None], kernel[:, None], v[:1], (3, 2, 1), 1, (2, 0, 0))" => {
        let options = Conv::default().stride([3, 2, 1]).padding([1; 3]).output_padding([2, 0, 0]);
        image.unsqueeze(0)?.conv_transpose(&kernel.unsqueeze(1)?, Some(&v.get(..1)?), &options)
    };
    "F.conv_transpose1d(image[:, 0, :2], cube, v, 2, 1, 1)" => {
        let options = Conv::default().stride([2]).padding([1]).output_padding([1]);
        image.get((.., 0, ..2))?.conv_transpose(cube, Some(v), &options)
    };
    "F.max_pool3d(image, (2, 3, 3), 2, 1, ceil_mode=True)" =>
        image.max_pool([2, 3, 3], &Pool::default().stride([2; 3]).padding([1; 3]).ceil_mode(true));
    "F.avg_pool3d(image, 2, 1, (1, 0, 1), count_include_pad=False)" => {
        let options = Pool::default().stride([1; 3]).padding([1, 0, 1]);
        image.avg_pool([2; 3], &options.count_padding(false))
    };
    "F.avg_pool1d(cube, 3, 2, ceil_mode=True)" =>
        cube.avg_pool([3], &Pool::default().stride([2]).ceil_mode(true));
    "F.adaptive_avg_pool3d(image, (1, 3, 2))" => image.adaptive_avg_pool(&[1, 3, 2]);
    "F.adaptive_max_pool3d(image, (1, 3, 2), True)[1]" =>
        Ok(image.adaptive_max_pool_with_indices(&[1, 3, 2])?.1);
    "F.max_unpool3d(*F.max_pool3d(image, 2, return_indices=True), 2, output_size=(2, 4, 5))" => {
        let (maxima, indices) = image.max_pool_with_indices([2; 3], &Pool::default())?;
        maxima.max_unpool(&indices, &[2, 4, 5])
    };
});

cases!(smooth patches(cube, image) {
    "F.unfold(image, (2, 3), (2, 1), 1, 2)" =>
        image.im2col([2, 3], &Conv::default().dilation([2, 1]).padding([1; 2]).stride([2; 2]));
    "F.fold(cube, (2, 2), (1, 3), padding=(0, 1))" =>
        cube.col2im([2, 2], [1, 3], &Conv::default().padding([0, 1]));
    "F.pixel_shuffle(image.view(8, 2, 5), 2)" => image.view([8, 2, 5])?.pixel_shuffle(2);
    "F.pixel_unshuffle(image[..., 1:], 2)" => image.get((.., .., .., 1..))?.pixel_unshuffle(2);
    "F.local_response_norm(cube, 2, 0.5, 0.75, 2)" => cube.local_response_norm(2, 0.5, 0.75, 2.0);
});

cases!(smooth grids(a, cube, image, kernel) {
    "F.affine_grid(a[None], (1, 1, 2, 3), False)" => a.unsqueeze(0)?.affine_grid(&[2, 3], false);
    "F.affine_grid(cube, (2, 1, 2, 1, 3), True)" => cube.affine_grid(&[2, 1, 3], true);
    "F.grid_sample(image, kernel[..., 1:] * 0.6, align_corners=False)" =>
        image.grid_sample(&(kernel.get((.., .., .., 1..))? * 0.6)?, &GridSample::default());
    "F.grid_sample(image, kernel[..., 1:], 'nearest', 'border', False)" => {
        let options = GridSample::default().mode(Interpolation::Nearest).border(Border::Replicate);
        image.grid_sample(&kernel.get((.., .., .., 1..))?, &options)
    };
    "F.grid_sample(image[None], kernel[None], 'bilinear', 'reflection', True)" => {
        let options = GridSample::default().border(Border::Reflect).align_corners(true);
        image.unsqueeze(0)?.grid_sample(&kernel.unsqueeze(0)?, &options)
    };
});
