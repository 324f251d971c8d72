//! Writes `.eh_frame`, by which a native debugger or profiler walks through script frames.
//!
//! `cranelift-object` only does so for the functions that it compiles itself, one at a time.

use super::internal;
use super::machine_code::Compiled;
use cranelift_codegen::gimli::write::{
    Address, EhFrame, EndianVec, FrameTable, RelocateWriter, Relocation, RelocationTarget,
};
use cranelift_codegen::gimli::{self, LittleEndian};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_object::ObjectProduct;
use cranelift_object::object::{self, BinaryFormat, RelocationEncoding, RelocationFlags, RelocationKind};

struct Section(EndianVec<LittleEndian>, Vec<Relocation>);

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.0
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.0
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.1.push(relocation);
    }
}

/// Only for ELF. Elsewhere tools have the frame pointers, which every body keeps.
pub fn add_table(product: &mut ObjectProduct, isa: &dyn TargetIsa, bodies: &[Compiled]) -> Result<(), String> {
    let Some(mut common) = isa.create_systemv_cie().filter(|_| product.object.format() == BinaryFormat::Elf) else {
        return Ok(());
    };
    // Relative addresses need no relocating when the executable starts.
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (symbol, body) in bodies.iter().enumerate() {
        if let Some(UnwindInfo::SystemV(info)) = &body.unwind {
            table.add_fde(common, info.to_fde(Address::Symbol { symbol, addend: 0 }));
        }
    }
    let mut written = EhFrame(Section(EndianVec::new(LittleEndian), Vec::new()));
    table.write_eh_frame(&mut written).map_err(internal)?;
    let EhFrame(Section(bytes, relocations)) = written;
    let section = product.object.section_id(object::write::StandardSection::EhFrame);
    let start = product.object.append_section_data(section, bytes.slice(), size_of::<u64>() as u64);
    for Relocation { offset, target, addend, .. } in relocations {
        let RelocationTarget::Symbol(index) = target else { continue };
        let (offset, symbol) = (start + offset as u64, product.function_symbol(bodies[index].id));
        let flags = RelocationFlags::Generic {
            kind: RelocationKind::Relative,
            encoding: RelocationEncoding::Generic,
            size: 32,
        };
        let relocation = object::write::Relocation { offset, symbol, addend, flags };
        product.object.add_relocation(section, relocation).map_err(internal)?;
    }
    Ok(())
}
