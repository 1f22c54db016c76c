//! Cuts the parts out of the page's module.
//!
//! Each module starts as a copy of the whole, in which a function has the same number. It loses the
//! slots and the data that are not its own, and then whatever it no longer uses.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use anyhow::{Context, Result};
use walrus::ir::{Value, Visitor, dfs_in_order};
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId,
    FunctionKind, GlobalKind, ImportedFunction, Module, ModuleConfig, TableId,
};

use super::Part;

/// What `web/page/sources.ts` calls the main module's exports.
const MAIN: &str = "main";

/// The main module, and one for each part.
pub(super) fn cut(whole: &[u8], parts: &[Part]) -> Result<(Vec<u8>, Vec<Vec<u8>>)> {
    // A part of another build then fails to link, where it would overwrite the wrong memory.
    let mut hasher = DefaultHasher::new();
    whole.hash(&mut hasher);
    let memory = format!("memory_{:x}", hasher.finish());

    let mut main = Draft::parse(whole)?;
    main.remove(parts)?;
    let (resident, mut shared) = (main.used_functions(), BTreeSet::new());
    let part = |part| {
        let mut draft = Draft::parse(whole)?;
        draft.keep_only(part)?;
        draft.import_state(&memory);
        shared.extend(draft.import_functions(&resident));
        Ok(draft.module.emit_wasm())
    };
    let parts = parts.iter().map(part).collect::<Result<_>>()?;
    main.export(&memory, &shared);
    walrus::passes::gc::run(&mut main.module);
    Ok((main.module.emit_wasm(), parts))
}

struct Draft {
    module: Module,
    table: TableId,
}

impl Draft {
    fn parse(whole: &[u8]) -> Result<Self> {
        let mut config = ModuleConfig::new();
        let module = config
            .generate_name_section(false)
            .generate_producers_section(false)
            .parse(whole)?;
        let table = module
            .tables
            .main_function_table()?
            .context("the module has no table")?;
        Ok(Self { module, table })
    }

    /// The entry of the table at `slot`, unless wasm-bindgen has taken it out.
    fn slot(&mut self, slot: usize) -> Option<&mut FunctionId> {
        let own = self.table;
        self.module.elements.iter_mut().find_map(|element| {
            match (&element.kind, &mut element.items) {
                (ElementKind::Active { table, offset }, ElementItems::Functions(all))
                    if *table == own =>
                {
                    all.get_mut(slot.checked_sub(place(offset)?)?)
                }
                _ => None,
            }
        })
    }

    fn bytes(&mut self, addresses: &Range<usize>) -> Result<&mut [u8]> {
        let holds = |data: &walrus::Data| {
            let DataKind::Active { offset, .. } = &data.kind else {
                return None;
            };
            let start = addresses.start.checked_sub(place(offset)?)?;
            (start + addresses.len() <= data.value.len()).then_some((data.id(), start))
        };
        let (id, start) = self
            .module
            .data
            .iter()
            .find_map(holds)
            .context("a static is not in the module")?;
        Ok(&mut self.module.data.get_mut(id).value[start..][..addresses.len()])
    }

    /// Leaves zeros and a trap in the parts' places, which compress to nearly nothing.
    fn remove(&mut self, parts: &[Part]) -> Result<()> {
        let mut trap = FunctionBuilder::new(&mut self.module.types, &[], &[]);
        trap.func_body().unreachable();
        let trap = trap.finish(Vec::new(), &mut self.module.funcs);
        for part in parts {
            for &slot in &part.slots {
                self.slot(slot).into_iter().for_each(|entry| *entry = trap);
            }
            for addresses in &part.data {
                self.bytes(addresses)?.fill(0);
            }
        }
        Ok(())
    }

    fn keep_only(&mut self, part: &Part) -> Result<()> {
        let slots = Vec::from_iter(
            part.slots
                .iter()
                .filter_map(|&at| Some((at, *self.slot(at)?))),
        );
        let data = part
            .data
            .iter()
            .map(|it| Ok((it.start, self.bytes(it)?.to_vec())));
        let data = data.collect::<Result<Vec<_>>>()?;
        let (module, table) = (&mut self.module, self.table);
        let memory = module.get_memory_id()?;
        module.start = None;
        module.customs = Default::default();
        module.exports = Default::default();
        module.elements = Default::default();
        module.data = Default::default();
        module
            .tables
            .iter_mut()
            .for_each(|it| it.elem_segments.clear());
        module.memories.get_mut(memory).data_segments.clear();

        let at = |place: usize| ConstExpr::Value(Value::I32((place as u32).cast_signed()));
        for run in slots.chunk_by(|first, next| first.0 + 1 == next.0) {
            let (offset, functions) = (at(run[0].0), run.iter().map(|&(_, function)| function));
            let kind = ElementKind::Active { table, offset };
            module
                .elements
                .add(kind, ElementItems::Functions(functions.collect()));
        }
        for (address, bytes) in data {
            let offset = at(address);
            module.data.add(DataKind::Active { memory, offset }, bytes);
        }
        Ok(())
    }

    /// Has it use the main module's memory, tables and globals.
    fn import_state(&mut self, memory_name: &str) {
        let Module {
            imports,
            memories,
            tables,
            globals,
            ..
        } = &mut self.module;
        for memory in memories.iter_mut() {
            memory.import = Some(imports.add(MAIN, memory_name, memory.id()));
        }
        for table in tables.iter_mut() {
            table.import = Some(imports.add(MAIN, &table_name(table.id()), table.id()));
        }
        for id in Vec::from_iter(globals.iter().map(|it| it.id())) {
            globals.get_mut(id).kind = GlobalKind::Import(imports.add(MAIN, &global_name(id), id));
        }
    }

    /// Has it import the `resident` functions that it calls, and JavaScript's, and gives their
    /// numbers.
    fn import_functions(&mut self, resident: &BTreeSet<usize>) -> Vec<usize> {
        let Module { imports, funcs, .. } = &mut self.module;
        for function in funcs.iter_mut() {
            let (id, ty) = (function.id(), function.ty());
            match &function.kind {
                FunctionKind::Import(own) => imports.delete(own.import),
                _ if resident.contains(&id.index()) => {}
                _ => continue,
            }
            let import = imports.add(MAIN, &id.index().to_string(), id);
            function.kind = FunctionKind::Import(ImportedFunction { import, ty });
        }
        walrus::passes::gc::run(&mut self.module);
        let imported = self
            .module
            .funcs
            .iter()
            .filter(|it| matches!(it.kind, FunctionKind::Import(_)));
        imported.map(|function| function.id().index()).collect()
    }

    /// Gives the parts what they import.
    fn export(&mut self, memory_name: &str, functions: &BTreeSet<usize>) {
        let Module {
            exports,
            memories,
            tables,
            globals,
            funcs,
            ..
        } = &mut self.module;
        for memory in memories.iter() {
            exports.add(memory_name, memory.id());
        }
        for table in tables.iter() {
            exports.add(&table_name(table.id()), table.id());
        }
        for global in globals.iter() {
            exports.add(&global_name(global.id()), global.id());
        }
        for id in funcs
            .iter()
            .map(|it| it.id())
            .filter(|id| functions.contains(&id.index()))
        {
            exports.add(&id.index().to_string(), id);
        }
    }

    /// The numbers of the functions that its exports and its table lead to.
    fn used_functions(&self) -> BTreeSet<usize> {
        struct Waiting(Vec<FunctionId>);

        impl Visitor<'_> for Waiting {
            fn visit_function_id(&mut self, function: &FunctionId) {
                self.0.push(*function);
            }
        }

        let mut waiting = Waiting(Vec::from_iter(self.module.start));
        for export in self.module.exports.iter() {
            if let ExportItem::Function(function) = export.item {
                waiting.0.push(function);
            }
        }
        for element in self.module.elements.iter() {
            if let ElementItems::Functions(all) = &element.items {
                waiting.0.extend(all);
            }
        }
        let mut used = BTreeSet::new();
        while let Some(id) = waiting.0.pop() {
            if used.insert(id.index())
                && let FunctionKind::Local(function) = &self.module.funcs.get(id).kind
            {
                dfs_in_order(&mut waiting, function, function.entry_block());
            }
        }
        used
    }
}

fn table_name(id: TableId) -> String {
    format!("table_{}", id.index())
}

fn global_name(id: walrus::GlobalId) -> String {
    format!("global_{}", id.index())
}

fn place(offset: &ConstExpr) -> Option<usize> {
    match offset {
        ConstExpr::Value(Value::I32(place)) => Some(place.cast_unsigned() as usize),
        _ => None,
    }
}
