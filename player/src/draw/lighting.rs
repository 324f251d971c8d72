//! Multiplies the frame by the light that falls on it. Light changes slowly across the stage, so it
//! is worked out on a coarse grid and blended between the grid's points.

use super::pixels::span;
use crate::geometry::lerp;
use crate::stage::Stage;
use tiny_skia::Pixmap;

/// The pixels between two points of the grid.
const CELL: usize = 4;
/// The level that shows a colour as drawn.
const AS_DRAWN: u16 = 256;

pub fn apply(frame: &mut Pixmap, stage: &Stage) {
    let lights: Vec<_> = stage.shining().collect();
    if stage.darkness == 0.0 && lights.iter().all(|(_, _, strength)| strength.iter().all(|strength| *strength <= 1.0)) {
        return;
    }
    let (width, height) = (frame.width() as usize, frame.height() as usize);
    let (columns, rows, scroll) = (width.div_ceil(CELL) + 1, height.div_ceil(CELL) + 1, stage.scroll(false));
    // The tint comes in as darkness does, so that day is as drawn.
    let tint =
        |channel: usize| lerp(1.0, f64::from(stage.scene.ambient.0[channel]) / 255.0, (stage.darkness * 2.0).min(1.0));
    let ambient = [0, 1, 2].map(|channel| ((1.0 - stage.darkness) * tint(channel)) as f32);
    let mut grid = vec![[ambient[0], ambient[1], ambient[2], 1.0]; columns * rows];
    for (centre, radius, strength) in lights.into_iter().filter(|(_, radius, _)| *radius > 0.0) {
        let (centre, radius) = ((centre.to_vec2() + scroll) / CELL as f64, radius / CELL as f64);
        let (strength, per_square) =
            ([strength[0] as f32, strength[1] as f32, strength[2] as f32, 1.0], (1.0 / (radius * radius)) as f32);
        for y in span(centre.y, radius, rows) {
            for x in span(centre.x, radius, columns) {
                let (across, down) = (x as f32 - centre.x as f32, y as f32 - centre.y as f32);
                let fading = (1.0 - (across * across + down * down) * per_square).max(0.0);
                // Lights that overlap get no brighter than the brightest of them.
                for (level, strength) in grid[y * columns + x].iter_mut().zip(strength) {
                    *level += (strength - *level).max(0.0) * fading * fading;
                }
            }
        }
    }

    let (mut above, mut below) = (vec![0; (columns - 1) * CELL * 4], vec![0; (columns - 1) * CELL * 4]);
    stretch(&grid[..columns], &mut below);
    for (band, levels) in frame.data_mut().chunks_mut(width * 4 * CELL).zip(grid.chunks(columns).skip(1)) {
        std::mem::swap(&mut above, &mut below);
        stretch(levels, &mut below);
        for (row, step) in band.chunks_mut(width * 4).zip(0..) {
            for ((channel, above), below) in row.iter_mut().zip(&above).zip(&below) {
                // In this form it compiles to one multiplication that keeps the upper 16 bits.
                let lit = (u32::from(u16::from(*channel) << 8).wrapping_mul(between(*above, *below, step).into()) >> 16)
                    as i16;
                *channel = lit.clamp(0, 255) as u8;
            }
        }
    }
}

#[inline(always)]
fn between(from: u16, to: u16, step: u16) -> u16 {
    from.wrapping_mul((CELL as u16).wrapping_sub(step)).wrapping_add(to.wrapping_mul(step)) / CELL as u16
}

/// Makes a row of the grid a level for each channel of each pixel.
fn stretch(points: &[[f32; 4]], levels: &mut [u16]) {
    // The four levels of a point are blended at once, as the quarters of one word.
    let word = |point: &[f32; 4]| {
        point.iter().rev().fold(0, |word, level| word << 16 | (level * f32::from(AS_DRAWN) + 0.5) as u64)
    };
    let mut left = word(&points[0]);
    let cells = levels.as_chunks_mut::<4>().0.as_chunks_mut::<CELL>().0;
    for (cell, right) in cells.iter_mut().zip(points[1..].iter().map(word)) {
        for (pixel, step) in cell.iter_mut().zip(0..) {
            let blend = ((left * (CELL as u64 - step) + right * step) / CELL as u64) & 0x0FFF_0FFF_0FFF_0FFF;
            *pixel = [blend as u16, (blend >> 16) as u16, (blend >> 32) as u16, (blend >> 48) as u16];
        }
        left = right;
    }
}
