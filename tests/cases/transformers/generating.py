"""generate: greedy, sampled and by beams, with penalties, stopping and padded batches."""
# tolerance: rel=1e-4 abs=5e-5
import torch
from _tiny import digest, fails, make
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, GenerationConfig, LogitsProcessor, LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

ids = torch.tensor([[1, 9, 17, 33, 4], [0, 0, 1, 5, 40]])
batch = dict(input_ids=ids, attention_mask=(ids != 0).long())

for family in ["mistral", "qwen2", "qwen3", "gpt2"]:
    print(family, make(AutoModelForCausalLM, family).generate(**batch, max_new_tokens=7).tolist())

model = make(AutoModelForCausalLM, "llama")
plain = model.generate(**batch, max_new_tokens=12)
print(plain.tolist(), model.generate(ids[:1]).shape, model.generate(ids, max_length=8).tolist(), model.generate(max_new_tokens=2).tolist())
for place in range(5, 11):
    ends = plain[:, place].tolist()
    print("ends", model.generate(ids[:1], max_new_tokens=12, eos_token_id=ends[0]).tolist(), model.generate(**batch, max_new_tokens=12, eos_token_id=ends).tolist())

first, second = plain[0, 5:7].tolist()
for options in [
    dict(repetition_penalty=1.8),
    dict(no_repeat_ngram_size=2),
    dict(bad_words_ids=[[first, second], [plain[1, 5].item()]]),
    dict(eos_token_id=first, min_new_tokens=4),
    dict(suppress_tokens=[second], begin_suppress_tokens=[first], forced_eos_token_id=2),
    dict(do_sample=True),
    dict(do_sample=True, temperature=0.6, top_k=5, num_return_sequences=2),
    dict(do_sample=True, top_k=0, top_p=0.5),
    dict(do_sample=True, min_p=0.4),
    dict(do_sample=True, typical_p=0.3, eos_token_id=list(range(2, 20))),
    dict(num_beams=3),
    dict(num_beams=3, num_return_sequences=2, eos_token_id=[second, 7], length_penalty=2.0, pad_token_id=60),
    dict(num_beams=2, early_stopping=True, eos_token_id=second, no_repeat_ngram_size=2),
]:
    torch.manual_seed(1)
    print(*options, model.generate(**batch, max_new_tokens=10, **options).tolist(), torch.randint(100, ()).item())


class Odd(LogitsProcessor):
    def __call__(self, input_ids, scores):
        scores[:, ::2] = -float("inf")
        return scores


class Large(StoppingCriteria):
    def __call__(self, input_ids, scores, **kwargs):
        return input_ids[:, -1] > 40


class Collector:
    def put(self, value):
        print(value.tolist(), end=" ")

    def end(self):
        print("end")


custom = dict(logits_processor=LogitsProcessorList([Odd()]), stopping_criteria=StoppingCriteriaList([Large()]))
print(model.generate(**batch, generation_config=GenerationConfig(max_new_tokens=9), **custom).tolist())
model.generate(ids[:1], max_new_tokens=12, eos_token_id=plain[0, 7].item(), streamer=Collector())

wanted = dict(return_dict_in_generate=True, output_scores=True, output_logits=True, output_hidden_states=True)
output = model.generate(ids[:1], max_new_tokens=3, repetition_penalty=2.0, **wanted)
print(list(output), *map(digest, [*output.scores, *output.logits, output.hidden_states[2][1]]))
longer = torch.cat([output.sequences, torch.tensor([[7, 8]])], 1)
print(model.generate(longer, past_key_values=output.past_key_values, max_new_tokens=3).tolist())
print(model.generate(inputs_embeds=model.get_input_embeddings()(ids[:1]), max_new_tokens=3).tolist())
print(digest(model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)))
output = model.generate(**batch, num_beams=2, max_new_tokens=4, return_dict_in_generate=True, output_scores=True)
print(digest(output.sequences_scores), output.beam_indices, digest(model.compute_transition_scores(output.sequences, output.scores, output.beam_indices)))

# The cache outgrows its first room.
long = torch.arange(2 * 252).view(2, -1) % 58 + 3
long[1, :9] = 0
print(model.generate(long, attention_mask=(long != 0).long(), max_new_tokens=10)[:, -10:].tolist())
print(fails(model.generate, ids, max_length=3), fails(model.generate, ids, do_sample=True, temperature=0.0), fails(model.generate, ids, num_return_sequences=2))

model = make(AutoModelForSeq2SeqLM, "t5")
for options in [{}, dict(repetition_penalty=3.0), dict(num_beams=3, no_repeat_ngram_size=2), dict(decoder_input_ids=torch.tensor([[5], [6]]))]:
    print("t5", model.generate(**batch, max_new_tokens=6, **options).tolist())
